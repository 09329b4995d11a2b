#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/text/fast_rows.hpp>
#include <gangway/graph/detail/formats/text/text_table.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool is_string_cell(std::string_view cell) {
  return is_name(cell) || (!cell.empty() && !parse_cell(cell) && !is_missing_value(cell) &&
                           cell.find_first_not_of("0123456789") != std::string_view::npos);
}

inline bool has_control_character(std::string_view cell) {
  // A cell is in a block, so a line end follows it before long.
  const char* const end = cell.data() + cell.size();
  for (const char* at = cell.data(); at < end; ++at) {
    at = next_delimiter_or_low_byte(at, '#');
    if (at < end && static_cast<unsigned char>(*at) < ' ') return true;
  }
  return false;
}

/// Whether a line starts with `#` or `%`, other than in a spreadsheet's `#N/A`.
inline bool has_comment_mark(std::string_view lines) {
  const auto line = lines.substr(lines.find_first_not_of(" \t"));
  if (line.front() != '#') return line.front() == '%';
  return !is_missing_value(line.substr(0, line.find_first_of(" \t,;|\r\n")));
}

GANGWAY_INLINE text_table::text_table(input_file file, simd kernel) : table{std::move(file)}, kernel_{kernel} {
  std::array<char, 256> buffer;
  const auto head = file_.read(0, buffer);
  rows_offset_ = head.size() - without_byte_order_mark(head, file_.name()).size();
  if (head.find('\0') != std::string_view::npos) {
    fail(errc::bad_input, "{} is neither text nor a .npy or Parquet file", file_.name());
  }
  find_first_row();
  if (first_row_.size() > max_table_columns) {
    fail(errc::bad_input, "{} is over the limit of {} columns", describe_first_row(), max_table_columns);
  }
  columns_.resize(min_cells_ = first_row_.size());
  while (min_cells_ > 0 && first_row_[min_cells_ - 1].empty()) --min_cells_;
}

GANGWAY_INLINE void text_table::find_first_row() {
  std::optional<char> declared;
  record_reader records{file_, rows_offset_, ' '};
  for (; !records.lines().empty(); records.skip_line()) {
    const auto line = records.first_line();
    if (line.size() == 5 && line.starts_with("sep=") && line.back() != '"' && line.back() != '#') {  // For Excel.
      declared = line.back();
      rows_offset_ = records.offset() + line.size();
    } else if (has_comment_mark(records.lines())) {
      if (comments_.size() < 64) comments_.emplace_back(trim(line));
    } else if (line.find_first_not_of(" \t,;|") != std::string_view::npos) {
      first_line_ = trim(line);
      delimiter_ = declared.value_or(delimiter_of(line));
      record_reader first{file_, first_offset_ = records.offset(), delimiter_};
      for (const auto cell : first.take_record()) first_row_.emplace_back(cell);
      second_offset_ = first.offset();
      if (first_row_.size() == 1) delimiter_ = '\t';  // A list of strings may have spaces and commas in them.
      return;
    }
  }
}

GANGWAY_INLINE std::string text_table::describe_first_row() const {
  return fmt::format("{}: {}", file_.location_of(first_offset_), excerpt(first_line_));
}

GANGWAY_INLINE void text_table::use_header() {
  for (std::size_t index = 0; index < columns_.size(); ++index) columns_[index].name = first_row_[index];
  has_named_header_ = std::ranges::any_of(first_row_, is_name);
  rows_offset_ = second_offset_;
}

GANGWAY_INLINE void text_table::skip_first_row(std::size_t width) {
  columns_.resize(min_cells_ = width);
  rows_offset_ = second_offset_;
}

GANGWAY_INLINE bool text_table::fits(cell_list cells) const {
  const auto surplus = cells.subspan(std::min(cells.size(), columns_.size()));
  return cells.size() >= min_cells_ && std::ranges::all_of(surplus, &std::string_view::empty);
}

GANGWAY_INLINE text_table::cell_list text_table::take_marked_line(record_reader& records) const {
  const auto line = trim(records.first_line());
  const std::uint64_t offset = records.offset();
  const bool reads_as_comment = line.size() < 2 || line[1] == ' ' || line[1] == '\t' || line[1] == line[0];
  if (starts_with_number_ || (reads_as_comment && (delimiter_ == ' ' || columns_.size() == 1))) {
    records.skip_line();
    return {};
  }
  const cell_list cells = records.take_record();
  if (!fits(cells)) return {};
  if (starts_with_any_string_ && !reads_as_comment) return cells;
  fail(errc::bad_input, "{}: this may be a comment or a row. Remove the comment, or quote the row's first cell{}",
       file_.location_of(offset), has_strings_ && !reads_as_comment ? ", or give --string-ids" : "");
}

GANGWAY_INLINE text_table::cell_list text_table::take_row(record_reader& records) const {
  const char first = records.lines().front();
  if (first <= '%' && has_comment_mark(records.lines())) return take_marked_line(records);
  const std::uint64_t offset = records.offset();
  const cell_list cells = records.take_record();
  if (cells.front().empty() && std::ranges::all_of(cells, &std::string_view::empty)) {
    const bool is_row = keeps_empty_rows_ && cells.size() == columns_.size() && (cells.size() > 1 || first == '"');
    return is_row ? cells : cell_list{};
  }
  if (has_named_header_ && cells.back() == first_row_.back() && std::ranges::equal(cells, first_row_)) return {};
  if (cells.size() == columns_.size() || fits(cells)) return cells;
  if (cells.size() == 1 && cells.front().find_first_not_of(" \t,;|") == std::string_view::npos) return {};
  if (cells.size() == 1 && delimiter_ == '\t' && !has_strings_) {
    // Between numbers, spaces can only stand for the tabs.
    if (split_again_ = words_of(cells.front()); split_again_.size() == columns_.size()) return split_again_;
  }
  record_reader again{file_, offset, delimiter_};
  fail(errc::bad_input, "{}: expected {} fields, as in the first row, but found {}", file_.location_of(offset),
       columns_.size(), excerpt(trim(again.first_line())));
}

GANGWAY_INLINE std::string text_table::first_value(std::size_t column) const {
  for (record_reader records{file_, rows_offset_, delimiter_}; !records.lines().empty();) {
    const cell_list cells = take_row(records);
    if (column < cells.size() && !cells[column].empty()) return std::string{cells[column]};
  }
  return "";
}

GANGWAY_INLINE bool text_table::has_rows() const {
  record_reader records{file_, rows_offset_, delimiter_};
  while (!records.lines().empty()) {
    if (!take_row(records).empty()) return true;
  }
  return false;
}

GANGWAY_INLINE std::string text_table::location_of(std::uint64_t row) const {
  std::uint64_t offset = 0;
  for (record_reader records{file_, rows_offset_, delimiter_}; !records.lines().empty();) {
    offset = records.offset();
    if (!take_row(records).empty() && row-- == 0) break;
  }
  return file_.location_of(offset);
}

GANGWAY_INLINE void text_table::reject_empty(const table_field& field, std::uint64_t offset) const {
  fail(errc::bad_input, "{}: the cell for the {} is empty{}", file_.location_of(offset), field.meaning,
       field.fill_remedy());
}

GANGWAY_INLINE void text_table::append_string(const table_field& field, std::string_view cell, std::uint64_t offset,
                                              std::string& bytes) const {
  if (cell.empty() && !field.fill) reject_empty(field, offset);
  if (cell.size() > max_string_bytes || has_control_character(cell)) {
    fail(errc::bad_input, "{}: {} {} has a control character, or over {} bytes", file_.location_of(offset),
         field.meaning, excerpt(cell), max_string_bytes);
  }
  if (field.only_names && !cell.empty() && !is_string_cell(cell)) {
    fail(errc::bad_input, "{}: {} {} is a number or a missing value, but others are strings{}",
         file_.location_of(offset), field.meaning, excerpt(cell), field.remedy);
  }
  bytes.append(cell).push_back('\n');
}

/// The usual cells: digits for an integer, and a fraction for a float. Returns false for any other.
inline bool convert_plain_cell(std::string_view cell, element_type type, char* bytes) {
  const auto put = [&](auto value) {
    std::memcpy(bytes, &value, sizeof value);
    return true;
  };
  if (type == element_type::int64 || type == element_type::int32) {
    const bool negative = cell.starts_with('-');
    const std::uint64_t size = scalar_digits::value_of(cell.substr(negative ? 1 : 0)).value_or(UINT64_MAX);
    const auto value = static_cast<std::int64_t>(negative ? -size : size);
    return type == element_type::int64 ? size <= INT64_MAX && put(value)
                                       : size <= INT32_MAX && put(static_cast<std::int32_t>(value));
  }
  if (type != element_type::float32) return false;
  float value = 0;
  const auto [stop, problem] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  // From 2^24 on an integer could be rounded. NaN fails the comparison too.
  return problem == std::errc{} && stop == cell.data() + cell.size() && std::abs(value) < 0x1p24F && put(value);
}

GANGWAY_INLINE void text_table::convert(const table_field& field, std::string_view cell, std::uint64_t offset,
                                        char* bytes) const {
  const element_type type = *field.type;
  const auto value = parse_cell(cell);
  const bool is_missing = value ? std::isnan(value->value) : cell.empty() || is_missing_value(cell);
  if (is_missing && field.fill && store_number(*field.fill, type, bytes)) return;
  if (cell.empty()) reject_empty(field, offset);
  const bool is_truth = type == element_type::int64 && is_name(cell);
  if (value && !is_truth && store_number(*value, type, bytes)) return;
  const auto wanted = type == element_type::int64 ? "a whole number in decimal digits that fits 64 bits"
                                                  : fmt::format("a number that {} holds", name_of(type));
  fail(errc::bad_input, "{}: {} {} is not {}{}", file_.location_of(offset), field.meaning, excerpt(cell), wanted,
       is_missing ? field.fill_remedy() : field.remedy);
}

GANGWAY_INLINE void text_table::store_cells(const table_field& field, cell_list cells, std::uint64_t offset,
                                            std::string& bytes, std::size_t place) const {
  for (const std::size_t column : field.columns) {
    const auto cell = column < cells.size() ? cells[column] : std::string_view{""};
    if (!field.type) return append_string(field, cell, offset, bytes);
    if (!convert_plain_cell(cell, *field.type, &bytes[place])) convert(field, cell, offset, &bytes[place]);
    place += size_of(*field.type);
  }
}

/// Rows of two plain integers, which are most edge lists, skip the splitting into cells.
inline bool takes_plain_pairs(std::span<const table_field> fields, std::size_t width) {
  const auto is_id = [](const table_field& field) {
    return field.columns.size() == 1 && field.type == element_type::int64;
  };
  return width == 2 && fields.size() == 2 && std::ranges::all_of(fields, is_id) &&
         fields[0].columns != fields[1].columns;
}

GANGWAY_INLINE void text_table::read(std::span<const table_field> fields, const rows_visitor& visit) {
  std::vector<std::size_t> row_bytes;
  std::size_t widest = 1;
  starts_with_number_ = false;
  for (const table_field& field : fields) {
    has_strings_ = has_strings_ || !field.type;
    if (std::ranges::count(field.columns, 0) > 0) {
      starts_with_number_ = starts_with_number_ || field.type;
      starts_with_any_string_ = starts_with_any_string_ || (!field.type && !field.only_names);
    }
    widest = std::max(widest, row_bytes.emplace_back(field.type ? field.columns.size() * size_of(*field.type) : 0));
  }
  const bool plain_pairs = takes_plain_pairs(fields, columns_.size());
  const std::size_t block_rows = std::clamp<std::size_t>((1 << 20) / widest, 1, has_strings_ ? 2048 : 8192);
  fast_rows<2> plain{.limits = {INT64_MAX, INT64_MAX}, .delimiter = delimiter_, .kernel = kernel_};
  std::vector<std::string> values(fields.size());
  record_reader records{file_, rows_offset_, delimiter_};
  while (!records.lines().empty()) {
    for (std::size_t at = 0; at < fields.size(); ++at) {
      values[at].resize((block_rows + (plain_pairs ? plain.max_written : 0)) * row_bytes[at]);
    }
    std::size_t rows = 0;
    for (std::size_t misses = 0; rows < block_rows && !records.lines().empty();) {
      // In a file of long hashes no row is plain, so stop trying.
      if (plain_pairs && misses < 16) {
        const auto place = [&](std::size_t column) {
          return reinterpret_cast<std::int64_t*>(values[fields[1].columns[0] == column].data()) + rows;
        };
        const std::size_t taken = plain.take(records.lines(), std::array{place(0), place(1)});
        rows += taken;
        misses = taken == 0 ? misses + 1 : 0;
        if (taken > 0) continue;
      }
      const std::uint64_t offset = records.offset();
      const cell_list cells = take_row(records);
      if (cells.empty()) continue;
      for (std::size_t at = 0; at < fields.size(); ++at) {
        store_cells(fields[at], cells, offset, values[at], rows * row_bytes[at]);
      }
      ++rows;
    }
    for (std::size_t at = 0; at < fields.size(); ++at) {
      if (fields[at].type) values[at].resize(rows * row_bytes[at]);
    }
    if (rows > 0) visit(rows, values);
  }
}

}  // namespace gangway::detail
