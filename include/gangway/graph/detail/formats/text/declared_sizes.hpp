// The headers in which text files of edges declare their size or kind: Matrix Market's, SNAP's and KONECT's.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/text/text_table.hpp>

namespace gangway::detail {

struct matrix_market_header {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  bool symmetric = false;
  std::optional<element_type> values;  ///< Nothing for a pattern.
};

bool is_matrix_market(const input_file& file);

/// Reads the banner and the row of sizes. The table is left with the entries, whose indices count from 1.
matrix_market_header take_matrix_market_header(text_table& matrix);

struct snap_header {
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
};

/// Finds a comment such as `# Nodes: 6 Edges: 5` above the first row.
std::optional<snap_header> snap_header_of(const text_table& edges);

/// `sym`, `asym` or `bip`, from a first line such as `% sym unweighted`. Empty if the file is not KONECT's.
std::string_view konect_kind_of(const text_table& edges);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/declared_sizes.ipp>
#endif
