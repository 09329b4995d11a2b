#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/core/event.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/status.hpp>
#include <gangway/elastic/worker_placement.hpp>
#include <gangway/group/half.hpp>
#include <gangway/group/reductions.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/placement/request.hpp>
#include <gangway/placement/slice_request.hpp>

namespace gangway {

/// Fetches the status of a running job from its driver at `address` (`host:port`).
job_status query_status(const std::string& address, const secret& key, deadline until);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/query_status.ipp>
#endif
