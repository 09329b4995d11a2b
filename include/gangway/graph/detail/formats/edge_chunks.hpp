#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/edge_reader.hpp>
#include <gangway/graph/detail/formats/npy_table.hpp>
#include <gangway/graph/detail/formats/text/integer_table.hpp>

namespace gangway::detail {

input_file open_edge_chunk(const dataset& graph, const dataset::edge_type& edges, std::size_t chunk);

/// `name:line: "text"` of what a csv chunk has above its rows, which may be a row that was mistyped.
std::optional<std::string> title_of_chunk(const dataset::edge_type& edges, std::size_t chunk);

template <class Table>
class table_reader final : public edge_reader {
 public:
  explicit table_reader(Table table) : table_{std::move(table)} {}

  void read(piece part, const edge_visitor& visit) override { table_.read(part, visit); }

 private:
  Table table_;
};

std::unique_ptr<edge_reader> reader_of_chunk(const dataset& graph, const dataset::edge_type& edges, std::size_t chunk);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/edge_chunks.ipp>
#endif
