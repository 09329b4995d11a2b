#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/io/limits.hpp>

namespace gangway {
namespace detail {

struct declared_count {
  std::int64_t total = 0;
  std::vector<std::int64_t> chunks;
};

/// The position of each name in a list.
using name_index = std::map<std::string, std::size_t, std::less<>>;

name_index index_names(const std::vector<json_value>& names);

/// Calls `take` with the position of each type that has the feature `name`, and with its list of files.
template <class Take>
void for_each_feature(const std::optional<json_value>& data, std::string_view name, const name_index& types,
                      Take take) {
  if (!data || !data->is_object()) return;
  for (const auto& [type, features] : data->members()) {
    if (!types.contains(type) || !features.is_object()) continue;
    if (const auto feature = features.find(name)) take(types.at(type), (*feature)["data"]);
  }
}

}  // namespace detail

/// Reads a chunked graph's `metadata.json`, given that file or its folder. The edge chunks are not opened.
dataset read_dataset(const std::filesystem::path& path);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/metadata.ipp>
#endif
