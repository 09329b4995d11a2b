#pragma once

#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway {

/// The JSON that `gangway probe --json` prints, without a newline.
std::string to_json(const inventory& host);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/inventory_json.ipp>
#endif
