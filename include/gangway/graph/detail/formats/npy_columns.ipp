#pragma once

#include <algorithm>

#include <gangway/graph/detail/formats/npy_columns.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

GANGWAY_INLINE npy_columns::npy_columns(npy_array array)
    : table{input_file{array.file().path(), array.name()}}, array_{std::move(array)} {
  if (array_.shape().empty() || array_.values_per_row() == 0 || array_.values_per_row() > max_table_columns) {
    array_.reject_shape(fmt::format("it needs rows of 1 to {} values", max_table_columns));
  }
  columns_.resize(array_.values_per_row(), {.type = array_.type()});
}

GANGWAY_INLINE void npy_columns::read(std::span<const table_field> fields, const rows_visitor& visit) {
  const std::size_t size = size_of(array_.type());
  const std::size_t row_bytes = columns_.size() * size;
  const std::size_t block_rows = std::clamp<std::size_t>((4 << 20) / row_bytes, 1, 8192);
  std::string block;
  std::vector<std::string> values(fields.size());
  const auto block_of = [&](std::size_t index) {
    return column_block{std::string_view{block}.substr(index * size), row_bytes};
  };
  for (std::uint64_t first = 0; first < *rows(); first += block_rows) {
    const std::size_t count = std::min<std::uint64_t>(block_rows, *rows() - first);
    block.resize(count * row_bytes);
    array_.read_rows(first, block);
    for (std::size_t at = 0; at < fields.size(); ++at) {
      const auto& chosen = fields[at].columns;
      const bool whole_rows = chosen.size() == columns_.size() && std::ranges::is_sorted(chosen, std::less_equal{});
      if (whole_rows && fields[at].type == array_.type()) {
        values[at] = block;
      } else {
        assemble(fields[at], first, count, block_of, values[at]);
      }
    }
    visit(count, values);
  }
}

}  // namespace gangway::detail
