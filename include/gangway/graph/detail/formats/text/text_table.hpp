#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/table.hpp>
#include <gangway/graph/detail/formats/text/records.hpp>
#include <gangway/lookup/simd.hpp>

namespace gangway::detail {

/// Delimited text as a table. The first row sets the delimiter and the number of columns. Whether that row is a header
/// is for the caller to say.
class text_table final : public table {
 public:
  explicit text_table(input_file file, simd kernel = best_simd());

  char delimiter() const { return delimiter_; }

  /// The first 64 lines above the first row that start with `#` or `%`.
  const std::vector<std::string>& comments() const { return comments_; }

  /// The cells of the first row. Empty if the file has no rows.
  const std::vector<std::string>& first_row() const { return first_row_; }

  /// `name:line: "text"` of that row.
  std::string describe_first_row() const;

  /// Takes the first row for the names of the columns. A row that repeats it, as where files were joined, is skipped.
  void use_header();

  /// Drops the first row. The others have `width` cells.
  void skip_first_row(std::size_t width);

  /// Where only its position says what a row is for, `""` and `,` are rows of missing values, and not blank lines.
  void keep_empty_rows() { keeps_empty_rows_ = true; }

  /// The first cell of a column, below any header, that is not empty.
  std::string first_value(std::size_t column) const;

  void read(std::span<const table_field> fields, const rows_visitor& visit) override;
  std::string location_of(std::uint64_t row) const override;
  std::optional<std::uint64_t> rows() const override { return std::nullopt; }
  bool has_rows() const override;

 private:
  using cell_list = std::span<const std::string_view>;

  void find_first_row();

  /// Removes one record or comment from `records`. Returns no cells unless it is a row.
  cell_list take_row(record_reader& records) const;

  cell_list take_marked_line(record_reader& records) const;
  bool fits(cell_list cells) const;
  /// Numbers go to `bytes` from `place` on, and a string to its end.
  void store_cells(const table_field& field, cell_list cells, std::uint64_t offset, std::string& bytes,
                   std::size_t place) const;

  void append_string(const table_field& field, std::string_view cell, std::uint64_t offset, std::string& bytes) const;
  void convert(const table_field& field, std::string_view cell, std::uint64_t offset, char* bytes) const;
  [[noreturn]] void reject_empty(const table_field& field, std::uint64_t offset) const;

  simd kernel_;
  char delimiter_ = ' ';
  std::vector<std::string> comments_;
  std::vector<std::string> first_row_;
  std::string first_line_;
  std::uint64_t first_offset_ = 0;
  std::uint64_t second_offset_ = 0;
  std::uint64_t rows_offset_ = 0;
  std::size_t min_cells_ = 0;  ///< Empty cells at the end of the first row may be missing from others.
  bool has_named_header_ = false;
  bool keeps_empty_rows_ = false;
  // Set by `read`. Unless the first column holds numbers, a line that starts with `#` may be a row.
  bool starts_with_number_ = true;
  bool starts_with_any_string_ = false;
  bool has_strings_ = false;
  mutable std::vector<std::string_view> split_again_;
};

/// Whether a cell is a string, and not a number or a missing one.
bool is_string_cell(std::string_view cell);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/text_table.ipp>
#endif
