#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>
#include <gangway/placement/detail/tpu/slice_finder.hpp>

namespace gangway::detail::placing {

/// One placement group, plain or of slices, and what it holds.
struct reservation {
  order request;
  std::optional<slice_layout> slices;
  std::string name;
  bool release_on_loss = false;

  std::vector<holding_id> holdings;  ///< By bundle; 0 where it has none.
  placement_status status;
  bool is_tried = false;
  solution when_idle;  ///< Its berths are not kept.
  std::uint64_t idle_layout = 0;

  explicit reservation(const placement_request& given);
  explicit reservation(const slice_request& given) : reservation{as_bundles(given)} { slices.emplace(given); }

  bool holds_any() const;

  /// Finds room in `view` for the bundles that it lacks.
  solution complete(const std::vector<stock>& view, const estate& land) const;

  /// The same for all of them, as if it held none.
  solution start_afresh(const std::vector<stock>& view) const;

  void accept(std::vector<berth> berths, estate& land);

  /// False if it had nothing there. A slice is of no use without any one of its hosts.
  bool lose(const std::string& node, estate& land);

  void let_go_of_all(estate& land) { let_go(0, holdings.size(), land); }

  /// Shows in `view` how things would be without (1) or again with (-1) what it holds.
  void imagine_gone(std::vector<stock>& view, const estate& land, int sign) const;

  /// Takes out of `view` each resource that it asks for, on every node where one of its bundles could go.
  void claim(std::vector<stock>& view, const estate& land) const;

 private:
  static placement_request as_bundles(const slice_request& given);

  void let_go(std::size_t first, std::size_t count, estate& land);
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/reservation.ipp>
#endif
