#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/request.hpp>

namespace gangway {

/// Requests whole TPU slices, all or none. Bundles are ordered by slice, and within a slice by the host's worker ID.
struct slice_request {
  std::string generation;  ///< Such as "v4" or "v6e".
  std::string topology;    ///< Such as "2x2x2".
  int slices = 1;
  resource_map bundle;     ///< Default: one host's chips and a CPU. A TPU amount must divide a host's chips.
  int chips_per_host = 0;  ///< 0 means the generation's usual number.
  std::string name;        ///< This and the next two are as in `placement_request`.
  bool detached = false;
  bool release_on_loss = false;
};

/// The hosts and bundles of a `slice_request`. Throws `errc::invalid_argument` for a slice type that does not exist.
class slice_layout {
 public:
  explicit slice_layout(const slice_request& request);

  const std::string& generation() const { return generation_; }
  const std::string& topology() const { return topology_; }
  const std::string& pod_type() const { return pod_type_; }  ///< Such as "v4-16".
  const resource_map& bundle() const { return bundle_; }

  int slices() const { return slices_; }
  int chips_per_host() const { return chips_per_host_; }
  int hosts_per_slice() const { return chips_per_slice_ / chips_per_host_; }
  int bundles_per_slice() const { return chips_per_slice_ / chips_per_bundle_; }
  int hosts() const { return slices_ * hosts_per_slice(); }
  int bundles() const { return slices_ * bundles_per_slice(); }

  /// The `MEGASCALE_*` environment variables with which a bundle's worker finds the other slices. `coordinator` is the
  /// address of bundle 0's host. Empty for a single slice.
  std::map<std::string, std::string> variables(int bundle, const std::string& coordinator) const;

 private:
  std::string generation_, topology_, pod_type_;
  int slices_;
  int chips_per_slice_ = 0;
  int chips_per_host_ = 0;
  int chips_per_bundle_ = 0;
  resource_map bundle_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/slice_request.ipp>
#endif
