#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/solver/solver.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway::detail::placing {

/// Finds whole slices, by the labels that the TPU probe gives their hosts.
class slice_finder {
 public:
  slice_finder(const std::vector<stock>& nodes, const slice_layout& layout, const order& request);

  /// `bundles` are those of whole slices, in order.
  solution solve(std::span<const std::size_t> bundles) const;

 private:
  using hosts_by_worker = std::map<int, std::size_t>;

  static std::string label(const node& host, const std::string& key);

  bool is_of_the_kind(const node& host) const;

  /// Adds one slice's berths, or says why it cannot.
  std::string fill(const hosts_by_worker& hosts, std::span<const std::size_t> bundles, std::vector<berth>& out) const;

  const std::vector<stock>& nodes_;
  const slice_layout& layout_;
  const order& request_;
  std::map<std::string, hosts_by_worker> slices_;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/tpu/slice_finder.ipp>
#endif
