#pragma once

// Some of these headers are not used here. They are included because users' programs may rely on them.
#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/status.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/group/half.hpp>
#include <gangway/group/reductions.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/placement/placement_group.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// Reserves placement groups in a running driver's ledger, with the same calls as `ledger`. Every call is thread-safe,
/// and none takes longer than the driver's heartbeat timeout. Groups that are not detached are removed when the client
/// is destroyed, dies or is disconnected.
class placement_client {
 public:
  /// Throws `errc::unsupported` if the job has no resources.
  placement_client(const std::string& address, const secret& key, deadline until = std::chrono::seconds{30});

  placement_handle create(const placement_request& request);
  placement_handle create_slices(const slice_request& request);

  /// Throws `errc::out_of_range` if no group has that name.
  placement_group find(const std::string& name) const;

 private:
  struct impl;

  std::shared_ptr<impl> impl_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/placement_client.ipp>
#endif
