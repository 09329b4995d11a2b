#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/placement/request.hpp>

namespace gangway {

/// Computes where a request's bundles would go on idle nodes, and reserves nothing. The result is deterministic. Throws
/// `errc::invalid_argument` for an invalid request or node. A request that does not fit is an outcome, not an error.
placement place(std::span<const node> nodes, const placement_request& request);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/place.ipp>
#endif
