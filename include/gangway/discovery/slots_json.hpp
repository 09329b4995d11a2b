#pragma once

#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/discovery/slots.hpp>

namespace gangway {

/// The JSON that `gangway hosts --json` prints, without a newline: the hosts, and the slots assigned on them.
std::string to_json(const host_list& hosts, const std::vector<slot>& slots);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/slots_json.ipp>
#endif
