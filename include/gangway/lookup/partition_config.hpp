#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/lookup/partition_book.hpp>
#include <gangway/lookup/partition_limit.hpp>

namespace gangway {

/// Reads the JSON that DGL's `partition_graph` or its pipeline writes beside the partitions. Anything missing or
/// inconsistent is an `errc::bad_input` that names the file and the key.
partition_book read_partition_book(const std::filesystem::path& file);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/partition_config.ipp>
#endif
