#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <unistd.h>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/edge_reader.hpp>
#include <gangway/graph/metadata.hpp>

namespace cli {

inline bool has_parquet_edges(const std::filesystem::path& dataset) {
  try {
    return std::ranges::any_of(gangway::read_dataset(dataset).edge_types, [](const auto& edges) {
      return edges.format == gangway::dataset::edge_format::parquet;
    });
  } catch (const gangway::error&) {
    return false;  // The workers say what is wrong, and may be on hosts that have the files.
  }
}

/// Becomes `gangway-parquet`, with the same arguments, if the dataset needs that and it stands beside this program.
/// Arrow brings dozens of libraries, which every process of every job would load if `gangway` itself linked it.
inline void hand_over_if_parquet(const std::filesystem::path& dataset) {
  if (gangway::detail::open_parquet != nullptr) return;
  gangway::command twin = gangway::this_program();
  twin.program = std::filesystem::path{twin.program}.replace_filename("gangway-parquet");
  if (::access(twin.program.c_str(), X_OK) != 0 || !has_parquet_edges(dataset)) return;
  std::vector<char*> words{twin.program.data()};
  for (std::string& argument : twin.arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  ::execv(words[0], words.data());
  gangway::detail::fail_system("cannot start {}", twin.program);
}

}  // namespace cli
