#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/formats/npy_table.hpp>
#include <gangway/graph/detail/formats/table.hpp>
#include <gangway/graph/detail/formats/text/csv_table.hpp>
#include <gangway/graph/detail/io/unpack.hpp>

namespace gangway::detail {

/// Adapts a table to the `chunk_reader` interface.
template <class Table>
class table_reader final : public chunk_reader {
 public:
  explicit table_reader(Table table) : table_{std::move(table)} {}

  void read(even_split part, const edge_visitor& visit) override { table_.read(part, visit); }

 private:
  Table table_;
};

/// DGL's chunker writes absolute paths, which go stale when the folder moves.
inline void refuse_stale_path(const dataset& graph, const std::filesystem::path& path) {
  std::error_code problem;
  const auto folder = absolute(graph.metadata, problem).remove_filename();
  if (path.is_relative() || path.native().starts_with(folder.native()) || exists(path, problem) || problem) return;
  std::string advice = "If the dataset was moved, make its paths relative";
  std::filesystem::path tail = path.filename();
  for (auto old = path.parent_path(); old.has_relative_path(); old = old.parent_path()) {
    if (is_regular_file(folder / tail, problem)) {
      advice = fmt::format("The dataset was moved: remove \"{}/\" from the front of its paths", old.string());
    }
    tail = old.filename() / tail;
  }
  fail(errc::bad_input, "{} names {}, which does not exist. {}", graph.metadata.string(), path.string(), advice);
}

GANGWAY_INLINE std::vector<std::filesystem::path> edge_files_of(const dataset& graph) {
  std::vector files{graph.metadata};
  for (const auto& type : graph.edge_types) files.insert(files.end(), type.chunks.begin(), type.chunks.end());
  return files;
}

GANGWAY_INLINE input_file open_edge_chunk(const dataset& graph, const dataset::edge_type& edges, std::size_t chunk) {
  if (edges.format == dataset::edge_format::parquet && parquet_reader_factory == nullptr) {
    fail_without_parquet(fmt::format("{}: the edges of {} are", graph.metadata.string(), edges.name));
  }
  refuse_stale_path(graph, edges.chunks[chunk]);
  return input_file{edges.chunks[chunk]};
}

GANGWAY_INLINE std::uint64_t max_splits_of_chunk(const dataset& graph, const dataset::edge_type& edges,
                                                 std::size_t chunk) {
  if (edges.format == dataset::edge_format::parquet) return make_chunk_reader(graph, edges, chunk)->max_splits();
  return is_packed(open_edge_chunk(graph, edges, chunk)) ? 1 : UINT64_MAX;
}

GANGWAY_INLINE std::optional<std::string> title_of_chunk(const dataset::edge_type& edges, std::size_t chunk) {
  if (edges.format != dataset::edge_format::csv) return std::nullopt;
  return csv_table<2>{unpacked(input_file{edges.chunks[chunk]}), {.delimiter = edges.delimiter}}.title();
}

GANGWAY_INLINE std::unique_ptr<chunk_reader> make_chunk_reader(const dataset& graph, const dataset::edge_type& edges,
                                                               std::size_t chunk) {
  const auto end = [&](std::string_view side, std::size_t type) {
    return column{fmt::format("{} {} ID", side, graph.node_types[type].name), graph.node_types[type].count};
  };
  const std::array columns{end("source", edges.source), end("destination", edges.destination)};
  auto file = unpacked(open_edge_chunk(graph, edges, chunk));
  if (edges.format == dataset::edge_format::parquet) return parquet_reader_factory(file, columns);
  if (edges.format == dataset::edge_format::numpy) {
    return std::make_unique<table_reader<npy_table>>(npy_table{std::move(file), columns});
  }
  return std::make_unique<table_reader<csv_table<2>>>(csv_table<2>{std::move(file), {columns, edges.delimiter}});
}

}  // namespace gangway::detail
