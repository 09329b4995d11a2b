#pragma once

#include <array>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/text/declared_sizes.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool is_matrix_market(const input_file& file) {
  std::array<char, 256> buffer;
  const std::string head = lower_case(without_byte_order_mark(file.read(0, buffer), file.name()));
  const auto words = words_of(head, "% \t\r\n");
  return trim(head).starts_with('%') && words.size() > 1 && words[0] == "matrixmarket";
}

inline void read_matrix_market_banner(const text_table& matrix, matrix_market_header& header) {
  const auto reject = [&](std::string_view reason) { fail(errc::bad_input, "{}:1: {}", matrix.file().name(), reason); };
  const std::string banner = matrix.comments().empty() ? "" : lower_case(matrix.comments().front());
  const auto words = words_of(banner, "% \t");
  if (words.size() != 5 || words[0] != "matrixmarket" || words[1] != "matrix") {
    reject("Matrix Market starts with a line such as \"%%MatrixMarket matrix coordinate pattern general\"");
  }
  if (words[2] != "coordinate") reject(fmt::format("edges need a coordinate matrix, not {}", excerpt(words[2])));
  if (words[3] == "integer") {
    header.values = element_type::int64;
  } else if (words[3] == "real" || words[3] == "double") {
    header.values = element_type::float64;
  } else if (words[3] != "pattern") {
    reject(fmt::format("the values should be pattern, integer or real, but are {}", excerpt(words[3])));
  }
  header.symmetric = words[4] == "symmetric";
  if (!header.symmetric && words[4] != "general") {
    reject(fmt::format("the matrix should be general or symmetric, but is {}", excerpt(words[4])));
  }
}

GANGWAY_INLINE matrix_market_header take_matrix_market_header(text_table& matrix) {
  matrix_market_header header;
  read_matrix_market_banner(matrix, header);
  const auto& sizes = matrix.first_row();
  const auto size_at = [&](std::size_t index) {
    const auto size = sizes.size() == 3 ? parse_integer<std::int64_t>(sizes[index]) : std::nullopt;
    if (size && *size >= 0 && *size <= max_graph_size) return *size;
    fail(errc::bad_input, "{} should be the numbers of rows, columns and entries, each up to 2^56",
         matrix.describe_first_row());
  };
  header.rows = size_at(0);
  header.columns = size_at(1);
  header.entries = size_at(2);
  if (header.symmetric && header.rows != header.columns) {
    fail(errc::bad_input, "{} is not square, so the matrix cannot be symmetric", matrix.describe_first_row());
  }
  matrix.skip_first_row(header.values ? 3 : 2);
  return header;
}

GANGWAY_INLINE std::optional<snap_header> snap_header_of(const text_table& edges) {
  for (const std::string& comment : edges.comments()) {
    std::string line = lower_case(comment);
    std::erase(line, ',');
    const auto words = words_of(line, "#:; \t");
    if (words.size() < 4 || words[0] != "nodes" || words[2] != "edges") continue;
    const auto nodes = parse_integer<std::int64_t>(words[1]);
    const auto count = parse_integer<std::int64_t>(words[3]);
    if (nodes && count) return snap_header{*nodes, *count};
  }
  return std::nullopt;
}

GANGWAY_INLINE std::string_view konect_kind_of(const text_table& edges) {
  if (edges.comments().empty()) return {};
  const auto words = words_of(edges.comments().front());
  if (words.size() != 3 || words[0] != "%") return {};
  return words[1] == "sym" || words[1] == "asym" || words[1] == "bip" ? words[1] : std::string_view{};
}

}  // namespace gangway::detail
