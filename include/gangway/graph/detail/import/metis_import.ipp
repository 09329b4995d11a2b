#pragma once

#include <algorithm>

#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/import/metis_import.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

inline constexpr std::size_t metis_batch = 8192;

GANGWAY_INLINE void metis_import::weight_buffer::add(std::int64_t weight) {
  values.push_back(static_cast<std::int32_t>(weight));
  if (values.size() == metis_batch) flush();
}

GANGWAY_INLINE void metis_import::weight_buffer::flush() {
  if (values.empty()) return;
  feature->values.file.append({reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]});
  values.clear();
}

GANGWAY_INLINE metis_import::metis_import(const input_file& file, std::filesystem::path scratch)
    : lines_{file}, scratch_{std::move(scratch)} {
  read_header(file.size());
}

GANGWAY_INLINE void metis_import::read(imported_rows& edges, std::vector<feature_values>& node_features,
                                       const progress_callback& on_progress) {
  const auto add = [&](std::string_view name, std::vector<std::int64_t> row_shape) {
    node_features.push_back({std::string{name}, element_type::int32, std::move(row_shape), id_column{scratch_}});
  };
  if (has_sizes_) add(node_size_feature, {});
  if (weights_per_vertex_ > 0) add(node_weight_feature, {weights_per_vertex_});
  if (has_sizes_) sizes_.feature = &node_features.front();
  if (weights_per_vertex_ > 0) vertex_weights_.feature = &node_features.back();
  if (has_edge_weights_) edge_weights_.feature = &edges.add_feature(edge_weight_feature, element_type::int32, {});

  for (std::int64_t vertex = 0; vertex < vertices_; ++vertex) {
    // If vertices have sizes or weights, a blank line cannot be a vertex, and is skipped.
    if (!(has_sizes_ || weights_per_vertex_ > 0 ? next_line_with_numbers() : lines_.next_line())) {
      lines_.reject(fmt::format("the file ends before the last of its {} vertices. {}", vertices_, blank_line_hint));
    }
    read_vertex(vertex, edges);
    if (vertex % 8192 == 0) report_progress(on_progress, {"Reading", std::uint64_t(vertex), std::uint64_t(vertices_)});
  }
  if (next_line_with_numbers()) {
    lines_.reject(fmt::format("the header declares only {} vertices. {}", vertices_, blank_line_hint));
  }
  check_edges();
  flush_edges(edges);
  for (weight_buffer* each : {&sizes_, &vertex_weights_, &edge_weights_}) each->flush();
}

GANGWAY_INLINE void metis_import::flush_edges(imported_rows& edges) {
  edges.ids[0].append(sources_);
  edges.ids[1].append(destinations_);
  edges.count += sources_.size();
  sources_.clear();
  destinations_.clear();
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

GANGWAY_INLINE void metis_import::read_vertex(std::int64_t vertex, imported_rows& edges) {
  if (vertex % vertices_per_range_ == 0) first_lines_.push_back(lines_.line());
  if (has_sizes_) sizes_.add(lines_.take("the vertex's size", 0, max_metis_weight));
  for (auto left = weights_per_vertex_; left > 0; --left) {
    vertex_weights_.add(lines_.take("the vertex's weight", 0, max_metis_weight));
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
    if (vertex != low || ++edges_found_ > edges_) continue;
    sources_.push_back(low);
    destinations_.push_back(high);
    if (has_edge_weights_) edge_weights_.add(weight);
    if (sources_.size() == metis_batch) flush_edges(edges);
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
