#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/formats/text/metis_lines.hpp>
#include <gangway/graph/detail/import/dataset_writer.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

/// Converts a METIS graph to a dataset in one pass. The file lists each edge at both of its ends; the dataset stores it
/// once, from the lower vertex to the higher.
class metis_import {
 public:
  /// Both arguments must outlive it.
  metis_import(const input_file& file, dataset_writer& writer);

  void run();

 private:
  static constexpr std::string_view blank_line_hint = "A blank line is a vertex with no neighbours";
  static constexpr std::uint64_t max_ranges = 1 << 16;

  bool next_line_with_numbers();

  void read_header(std::uint64_t file_bytes);

  void read_vertex(std::int64_t vertex);

  void check_edges() const;

  metis_lines lines_;
  dataset_writer& writer_;
  std::uint64_t header_line_ = 0;
  std::int64_t vertices_ = 0;
  std::int64_t edges_ = 0;
  std::int64_t weights_per_vertex_ = 0;
  bool has_sizes_ = false;
  bool has_edge_weights_ = false;

  atomic_file* sizes_ = nullptr;
  atomic_file* weights_ = nullptr;
  std::int64_t edges_found_ = 0;
  /// One for each range of vertices. An edge's hash is added to the range of its lower vertex when that vertex lists
  /// it, and subtracted when the higher one does, so all sums end at 0 if the graph is symmetric.
  std::vector<std::uint64_t> checksums_ = std::vector<std::uint64_t>(max_ranges);
  std::vector<std::uint64_t> first_lines_;  ///< The line on which each range begins.
  std::int64_t vertices_per_range_ = 1;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/metis_import.ipp>
#endif
