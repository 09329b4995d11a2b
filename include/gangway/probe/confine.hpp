#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway {
namespace detail::probing {

std::vector<device> devices_at(const device_pool& pool, std::span<const int> indices);

std::string id_list(const std::vector<device>& devices);

std::string id_ranges(const std::vector<device>& ascending);

}  // namespace detail::probing

/// The changes to a process's environment, as `command::environment` takes them, with which it sees only the devices
/// at these indices. With none it sees none. An index that comes again is ignored.
std::map<std::string, std::optional<std::string>> confine(const device_pool& pool, std::span<const int> indices);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/confine.ipp>
#endif
