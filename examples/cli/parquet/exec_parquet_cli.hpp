#pragma once

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/command.hpp>
#include <gangway/core/error.hpp>
#include <gangway/graph/cut.hpp>
#include <gangway/graph/metadata.hpp>

namespace cli {

inline bool has_parquet_files(const std::filesystem::path& dataset) {
  const auto is_parquet = [](const auto& files) { return files.format == gangway::dataset::edge_format::parquet; };
  const auto has_features = [&](const auto& type) { return std::ranges::any_of(type.features, is_parquet); };
  try {
    const auto graph = gangway::read_dataset(dataset);
    return std::ranges::any_of(graph.edge_types, is_parquet) || std::ranges::any_of(graph.edge_types, has_features) ||
           std::ranges::any_of(graph.node_types, has_features);
  } catch (const gangway::error&) {
    return false;  // The workers may be on hosts that have the files. If not, they report the error.
  }
}

/// Replaces this process by `gangway-parquet`, with the same arguments, if that program is in the same folder as this
/// one. Arrow brings dozens of libraries, which every process of every job would load if `gangway` itself linked it.
inline void exec_parquet_cli() {
  if (gangway::can_read_parquet()) return;
  gangway::command parquet_cli = gangway::this_program();
  parquet_cli.program = std::filesystem::path{parquet_cli.program}.replace_filename("gangway-parquet");
  if (::access(parquet_cli.program.c_str(), X_OK) != 0) return;
  std::vector<char*> argv{parquet_cli.program.data()};
  for (std::string& argument : parquet_cli.arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  ::execv(argv[0], argv.data());
  throw gangway::error{gangway::errc::system,
                       fmt::format("cannot start {}: {}", parquet_cli.program, std::strerror(errno))};
}

inline void exec_parquet_cli_if_needed(const std::filesystem::path& dataset) {
  if (has_parquet_files(dataset)) exec_parquet_cli();
}

}  // namespace cli
