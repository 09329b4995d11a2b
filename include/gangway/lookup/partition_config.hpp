#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/lookup/partition_book.hpp>
#include <gangway/lookup/partition_limit.hpp>

namespace gangway {
namespace detail {

/// The config says the same things of nodes and of edges, under these names.
struct config_keys {
  std::string_view map, types, dtype, total;
  std::string_view only_type;  ///< DGL's name for the type of a graph that has one.
};

struct listed_type {
  std::string name;
  std::vector<json_value> ranges;
};

}  // namespace detail

/// Reads the JSON that DGL's `partition_graph` or its pipeline writes beside the partitions. Anything missing or
/// inconsistent is an `errc::bad_input` that names the file and the key.
partition_book read_partition_book(const std::filesystem::path& file);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/partition_config.ipp>
#endif
