#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway {

/// Reads a chunked graph's `metadata.json`, given that file or its folder. The edge chunks are not opened.
dataset read_dataset(const std::filesystem::path& path);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/metadata.ipp>
#endif
