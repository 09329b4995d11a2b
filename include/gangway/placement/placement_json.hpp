#pragma once

#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/placement.hpp>

namespace gangway {

/// The JSON that `gangway place --json` prints, without a newline.
std::string to_json(const placement& result);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/placement_json.ipp>
#endif
