#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway {

/// The environment changes (`CUDA_VISIBLE_DEVICES` and the like) that restrict a process to the devices at `indices`,
/// in the form that `command::environment` takes. No indices hide every device. Repeated indices are ignored.
std::map<std::string, std::optional<std::string>> confine(const device_pool& pool, std::span<const int> indices);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/confine.ipp>
#endif
