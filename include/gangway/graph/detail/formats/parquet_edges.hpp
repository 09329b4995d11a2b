#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <gangway/graph/detail/formats/chunk_reader.hpp>
#include <gangway/graph/detail/formats/parquet_table.hpp>

namespace gangway::detail {

/// A Parquet edge chunk: two integer columns, whatever their names.
class parquet_edges final : public chunk_reader {
 public:
  parquet_edges(const input_file& file, std::array<column, 2> columns)
      : table_{input_file{file.path(), file.name()}}, columns_{std::move(columns)} {
    if (file.size() == 0) return;
    const auto& found = table_.columns();
    if (found.size() != 2) table_.reject(fmt::format("edges need 2 columns, but the table has {}", found.size()));
    for (std::size_t end = 0; end < 2; ++end) {
      const auto type = found[end].type;
      if (type && is_integer(*type) && !table_.holds_lists(end)) continue;
      const std::string held = !type ? found[end].unreadable
                                     : fmt::format("{}{}", table_.holds_lists(end) ? "lists of " : "", name_of(*type));
      table_.reject(fmt::format("column {} holds {}, but IDs are integers: save it as int64", excerpt(found[end].name),
                                held.empty() ? "strings" : held));
    }
  }

  void read(even_split part, const edge_visitor& visit) override {
    const std::array fields{table_field{columns_[0].meaning, {0}, element_type::int64},
                            table_field{columns_[1].meaning, {1}, element_type::int64}};
    std::uint64_t first = table_.first_row(part);
    table_.read(part, fields, [&](std::size_t rows, std::span<const std::string> ends) {
      for (std::size_t end = 0; end < 2; ++end) {
        const auto ids = integers_in(ends[end]);
        const auto wrong = std::ranges::find_if(ids, [&](std::int64_t id) { return !columns_[end].holds(id); });
        if (wrong == ids.end()) continue;
        columns_[end].reject(table_.location_of(first + (wrong - ids.begin())), fmt::to_string(*wrong));
      }
      visit(integers_in(ends[0]), integers_in(ends[1]));
      first += rows;
    });
  }

  std::uint64_t max_splits() const override { return std::max<std::uint64_t>(1, table_.groups()); }

 private:
  parquet_table table_;
  std::array<column, 2> columns_;
};

}  // namespace gangway::detail
