#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/npy_table.hpp>
#include <gangway/graph/detail/text_table.hpp>

namespace gangway::detail {

inline input_file open_edge_chunk(const dataset& graph, const dataset::edge_set& edges, std::size_t chunk) {
  if (edges.format == dataset::edge_format::parquet) {
    fail(errc::unsupported,
         "{}: the edges of {} are in Parquet, which Gangway cannot read; convert them to csv or .npy",
         graph.metadata.string(), edges.name);
  }
  const auto& path = edges.chunks[chunk];
  // DGL's chunker writes absolute paths, which go stale when the folder moves.
  std::error_code problem;
  const auto folder = absolute(graph.metadata, problem).remove_filename();
  if (path.is_absolute() && !path.native().starts_with(folder.native()) && !exists(path, problem) && !problem) {
    fail(errc::bad_input, "{} names {}, which does not exist. If the dataset was moved, make its paths relative",
         graph.metadata.string(), path.string());
  }
  return input_file{path};
}

/// `name:line: "text"` of what a csv chunk has above its rows, which may be a row that was mistyped.
inline std::optional<std::string> title_of_chunk(const dataset::edge_set& edges, std::size_t chunk) {
  if (edges.format != dataset::edge_format::csv) return std::nullopt;
  return text_table<2>{input_file{edges.chunks[chunk]}, {.delimiter = edges.delimiter}}.title();
}

/// Calls `visit(sources, destinations)` with spans of typed IDs, each checked against its type's count, as often as it
/// takes to pass one piece of a chunk.
template <class Visit>
void read_edge_chunk(const dataset& graph, const dataset::edge_set& edges, std::size_t chunk, piece part, Visit visit) {
  const auto end = [&](std::string_view side, std::size_t type) {
    return column{fmt::format("{} {} ID", side, graph.node_types[type].name), graph.node_types[type].count};
  };
  const std::array columns{end("source", edges.source), end("destination", edges.destination)};
  auto file = open_edge_chunk(graph, edges, chunk);
  if (edges.format == dataset::edge_format::numpy) {
    npy_table{std::move(file), columns}.read(part, visit);
  } else {
    text_table<2>{std::move(file), {columns, edges.delimiter}}.read<std::int64_t>(part, visit);
  }
}

}  // namespace gangway::detail
