#pragma once

#include <gangway/graph/detail/import/metis_import.hpp>

namespace gangway::detail {

GANGWAY_INLINE metis_import::metis_import(const input_file& file, dataset_writer& writer)
    : lines_{file}, writer_{writer} {
  read_header(file.size());
}

GANGWAY_INLINE void metis_import::run() {
  writer_.graph().undirected = true;
  writer_.graph().node_types.front().count = vertices_;
  writer_.expect_edges(edges_, has_edge_weights_);
  if (has_sizes_) {
    writer_.graph().node_types.front().sizes = writer_.folder() / dataset_writer::sizes_file;
    sizes_ = &writer_.add_node_feature(node_size_feature, dataset_writer::sizes_file, {vertices_});
  }
  if (weights_per_vertex_ > 0) {
    weights_ = &writer_.add_node_feature("metis_vertex_weights", dataset_writer::weights_file,
                                         {vertices_, weights_per_vertex_});
  }

  for (std::int64_t vertex = 0; vertex < vertices_; ++vertex) {
    // If vertices have sizes or weights, a blank line cannot be a vertex, and is skipped.
    if (!(has_sizes_ || weights_per_vertex_ > 0 ? next_line_with_numbers() : lines_.next_line())) {
      lines_.reject(fmt::format("the file ends before the last of its {} vertices. {}", vertices_, blank_line_hint));
    }
    read_vertex(vertex);
  }
  if (next_line_with_numbers()) {
    lines_.reject(fmt::format("the header declares only {} vertices. {}", vertices_, blank_line_hint));
  }
  check_edges();
}

GANGWAY_INLINE bool metis_import::next_line_with_numbers() {
  while (lines_.next_line()) {
    if (lines_.has_number()) return true;
  }
  return false;
}

GANGWAY_INLINE void metis_import::read_header(std::uint64_t file_bytes) {
  if (!next_line_with_numbers()) lines_.reject("there is no header line with the numbers of vertices and edges");
  header_line_ = lines_.line();
  vertices_ = lines_.take("the number of vertices", 1, max_graph_size);
  edges_ = lines_.take("the number of edges", 0, max_graph_size);
  const auto fmt_digits = lines_.has_number() ? lines_.take("fmt", 0, 111) : 0;
  if (fmt_digits % 10 > 1 || fmt_digits / 10 % 10 > 1) lines_.reject("each digit of fmt should be 0 or 1");
  has_sizes_ = fmt_digits / 100 == 1;
  has_edge_weights_ = fmt_digits % 10 == 1;
  weights_per_vertex_ = fmt_digits / 10 % 10;
  if (const auto ncon = lines_.has_number() ? lines_.take("ncon", 0, max_metis_weight) : 0; ncon > 0) {
    if (weights_per_vertex_ == 0) lines_.reject("ncon counts a vertex's weights, but the middle digit of fmt is 0");
    weights_per_vertex_ = ncon;
  }
  if (lines_.has_number()) lines_.reject("a header has at most 4 numbers: vertices, edges, fmt and ncon");
  if (static_cast<std::uint64_t>(std::max(vertices_, edges_)) > file_bytes) {
    lines_.reject(fmt::format("{} vertices and {} edges cannot fit in {} bytes", vertices_, edges_, file_bytes));
  }
  vertices_per_range_ = static_cast<std::int64_t>(count_splits(vertices_, max_ranges));
}

GANGWAY_INLINE void metis_import::read_vertex(std::int64_t vertex) {
  if (vertex % vertices_per_range_ == 0) first_lines_.push_back(lines_.line());
  if (has_sizes_) write_weight(*sizes_, lines_.take("the vertex's size", 0, max_metis_weight));
  for (auto left = weights_per_vertex_; left > 0; --left) {
    write_weight(*weights_, lines_.take("the vertex's weight", 0, max_metis_weight));
  }
  while (lines_.has_number()) {
    const auto other = lines_.take("a neighbour", 1, vertices_) - 1;
    const auto weight = has_edge_weights_ ? lines_.take("the edge's weight", 1, max_metis_weight) : 1;
    if (other == vertex)
      lines_.reject(
          fmt::format("vertex {} is its own neighbour; vertices are numbered from 1. {}", vertex + 1, blank_line_hint));
    const auto [low, high] = std::minmax(vertex, other);
    const auto hash = splitmix64(splitmix64(splitmix64(low) + high) + weight);
    checksums_[low / vertices_per_range_] += vertex == low ? hash : -hash;
    if (vertex == low && ++edges_found_ <= edges_) writer_.add_edge(low, high, weight);
  }
}

GANGWAY_INLINE void metis_import::check_edges() const {
  const auto asymmetric = std::ranges::find_if(checksums_, [](std::uint64_t sum) { return sum != 0; });
  if (asymmetric != checksums_.end()) {
    const auto range = asymmetric - checksums_.begin();
    const auto first = 1 + range * vertices_per_range_;
    const auto last = std::min(vertices_, first + vertices_per_range_ - 1);
    const auto whose = first == last ? fmt::format("vertex {}", first) : fmt::format("vertices {} to {}", first, last);
    lines_.reject(fmt::format("an edge of {} is not listed identically at both of its ends", whose),
                  first_lines_[range]);
  }
  if (edges_found_ == edges_) return;
  lines_.reject(
      fmt::format("the header declares {} edges, but there are {}. An edge counts once, although it is listed twice",
                  edges_, edges_found_),
      header_line_);
}

}  // namespace gangway::detail
