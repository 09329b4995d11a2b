#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/formats/text/metis_lines.hpp>
#include <gangway/graph/detail/import/dataset_writer.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>
#include <gangway/graph/detail/io/limits.hpp>

namespace gangway::detail {

/// Turns a METIS graph into a dataset, in one pass. The file lists each edge at both its ends, and the dataset gets it
/// once, from the lower vertex to the higher.
class metis_import {
 public:
  /// Both must outlive it.
  metis_import(const input_file& file, dataset_writer& draft);

  void run();

 private:
  static constexpr std::string_view blank_lines = "A blank line is a vertex with no neighbours";
  static constexpr std::uint64_t most_ranges = 1 << 16;

  bool next_line_with_numbers();

  void read_header(std::uint64_t file_bytes);

  void read_vertex(std::int64_t vertex);

  void check_edges() const;

  metis_lines lines_;
  dataset_writer& draft_;
  std::uint64_t header_line_ = 0;
  std::int64_t vertices_ = 0;
  std::int64_t edges_ = 0;
  std::int64_t weights_each_ = 0;
  bool has_sizes_ = false;
  bool has_edge_weights_ = false;

  atomic_file* sizes_ = nullptr;
  atomic_file* weights_ = nullptr;
  std::int64_t found_ = 0;
  /// For each range of vertices, the hashes of the edges that go up from it less those of the edges that come down.
  std::vector<std::uint64_t> unmatched_ = std::vector<std::uint64_t>(most_ranges);
  std::vector<std::uint64_t> first_lines_;  ///< Where each range begins.
  std::int64_t vertices_per_range_ = 1;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/metis_import.ipp>
#endif
