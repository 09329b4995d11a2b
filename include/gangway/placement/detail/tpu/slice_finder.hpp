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

/// Places bundles on whole TPU slices, which it recognizes by the labels that the TPU probe gives their hosts.
class slice_finder {
 public:
  slice_finder(const std::vector<node_resources>& nodes, const slice_layout& layout, const validated_request& request);

  /// `bundles` must be in order and make up whole slices.
  solution solve(std::span<const std::size_t> bundles) const;

 private:
  using hosts_by_worker = std::map<int, std::size_t>;

  static std::string label(const node& host, const std::string& key);

  bool matches_layout(const node& host) const;

  /// Appends the placements of one slice to `out`. Returns the reason if it cannot, or else an empty string.
  std::string place_on_slice(const hosts_by_worker& hosts, std::span<const std::size_t> bundles,
                             std::vector<bundle_placement>& out) const;

  const std::vector<node_resources>& nodes_;
  const slice_layout& layout_;
  const validated_request& request_;
  std::map<std::string, hosts_by_worker> slices_;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/tpu/slice_finder.ipp>
#endif
