#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/formats/column_names.hpp>
#include <gangway/graph/detail/formats/number.hpp>
#include <gangway/graph/detail/formats/text/fast_rows.hpp>
#include <gangway/graph/detail/io/line_blocks.hpp>

namespace gangway::detail {

/// When the first line is a header. `if_names` is safe only where something else would expose a damaged first row.
enum class header_rule : std::uint8_t { if_names, always, never };

template <std::size_t Columns>
struct table_format {
  std::array<column, Columns> columns;
  std::string delimiter = " ";
  bool ignore_after_space = false;  ///< Ignore everything after the first space or tab on a line.
  simd kernel = best_simd();
  header_rule header = header_rule::if_names;
  bool comments = true;  ///< If not, every line that is not blank is a row.
};

/// A text file with a row of whole numbers on each line: a partition file, an ID list or a csv edge chunk.
///
/// Plain rows take the fast path, `fast_rows`. Any other line goes to the slow path, `parse_any_row`,
/// which alone decides what else is accepted, and reports all errors.
template <std::size_t Columns>
class csv_table {
 public:
  csv_table(input_file file, table_format<Columns> format)
      : file_{std::move(file)}, format_{std::move(format)}, separators_{format_.delimiter + " \t,;|\""} {
    skip_header();
  }

  /// Passes the rows of one split to `visit` in batches, as a `span<const T>` for each column.
  /// Plain rows cause no heap allocation.
  template <class T = std::int64_t, class Visit>
  void read(even_split part, Visit&& visit) const {
    constexpr std::size_t rows_to_visit = 32 * 1024 / Columns / sizeof(T);
    std::array<std::array<T, rows_to_visit + fast_rows<Columns>::max_written>, Columns> values;
    std::size_t rows = 0;
    const auto flush = [&] {
      std::apply([&](const auto&... each) { visit(std::span<const T>{each.data(), rows}...); }, values);
      rows = 0;
    };
    fast_rows<Columns> plain{.delimiter = format_.delimiter.front(), .kernel = format_.kernel};
    for (std::size_t c = 0; c < Columns; ++c) plain.limits[c] = format_.columns[c].limit;
    line_blocks blocks{file_, first_row_, part};
    for (auto block = blocks.next(); !block.empty(); block = blocks.next()) {
      while (!block.empty()) {
        const auto outputs = std::apply([&](auto&... each) { return std::array{&each[rows]...}; }, values);
        rows += parse_rows(plain, blocks, block, outputs);
        if (rows >= rows_to_visit) flush();
      }
    }
    if (rows > 0) flush();
  }

  /// Calls `visit` with each line of a split that is not blank or a comment, and with its offset.
  template <class Visit>
  void for_each_line(even_split part, Visit visit) const {
    line_blocks blocks{file_, first_row_, part};
    for (auto block = blocks.next(); !block.empty(); block = blocks.next()) {
      while (!block.empty()) {
        const auto line = take_line(block);
        if (is_row(line)) visit(line, blocks.offset_of(line));
      }
    }
  }

  /// `name:line` of a row, counted from 0, or of the last row if there are fewer. For errors only.
  std::string location_of_row(std::int64_t row) const {
    std::uint64_t found = 0;
    for_each_line({}, [&](std::string_view /*line*/, std::uint64_t offset) { found = row-- >= 0 ? offset : found; });
    return file_.location_of(found);
  }

  const input_file& file() const { return file_; }

  /// The line that was skipped as a header, if any.
  const std::string& header() const { return header_; }

  /// `name:line: "text"` of that line.
  std::optional<std::string> title() const {
    if (header_.empty()) return std::nullopt;
    return fmt::format("{}: {}", file_.location_of(first_line_), excerpt(header_));
  }

  void read_header_as_row() {
    first_row_ = first_line_;
    header_.clear();
  }

 private:
  /// Consumes a batch of plain rows from `block`, or else one other line. Returns the number of rows stored.
  template <class T>
  std::size_t parse_rows(fast_rows<Columns>& plain, const line_blocks& blocks, std::string_view& block,
                         std::array<T*, Columns> columns) const {
    if (const std::size_t rows = plain.take(block, columns); rows > 0) return rows;

    block.remove_prefix(std::min(block.find_first_not_of(line_ends), block.size()));
    if (block.empty()) return 0;
    const auto line = take_line(block);
    const auto found = parse_any_row(line, blocks.offset_of(line));
    if (!found) return 0;
    for (std::size_t c = 0; c < Columns; ++c) *columns[c] = static_cast<T>((*found)[c]);
    return 1;
  }

  /// Returns nothing for a blank line or a comment.
  std::optional<std::array<std::int64_t, Columns>> parse_any_row(std::string_view line, std::uint64_t offset) const {
    if constexpr (Columns == 1) {
      // A hash is too long for the fast path, but needs no splitting.
      if (const auto id = parse_integer<std::int64_t>(line); id && format_.columns[0].holds(*id)) return {{*id}};
    }
    const auto fields = fields_of(line);
    if (fields.empty()) return std::nullopt;
    reject_empty_cells(line, fields, offset);
    if (fields.size() != Columns) {
      fail(errc::bad_input, "{}: expected {} on the line, but found {}", file_.location_of(offset), expected_row(),
           excerpt(trim(line)));
    }
    std::array<std::int64_t, Columns> row;
    for (std::size_t c = 0; c < Columns; ++c) {
      const column& wanted = format_.columns[c];
      const auto value = parse_whole(fields[c]);
      if (!value) {
        fail(errc::bad_input, "{}: {} {} is not a whole number in decimal digits that fits 64 bits",
             file_.location_of(offset), wanted.meaning, excerpt(fields[c]));
      }
      if (!wanted.holds(*value)) wanted.reject(file_.location_of(offset), fmt::to_string(*value));
      row[c] = *value;
    }
    return row;
  }

  /// Splitting merges adjacent separators, so without this check the 9 in `3,,9` would be read as the second cell.
  void reject_empty_cells(std::string_view line, std::span<const std::string_view> fields, std::uint64_t offset) const {
    const std::string cell_ends = format_.delimiter + ",;|";
    auto after = line.begin();
    for (std::size_t c = 0; c < std::min(Columns, fields.size()); ++c) {
      const std::string_view gap{after, fields[c].begin()};
      const auto is_surplus = [&](char end) {
        const auto expected = c == 0 ? 0 : std::max<std::ptrdiff_t>(1, std::ranges::count(format_.delimiter, end));
        return end != ' ' && std::ranges::count(gap, end) > expected;
      };
      if (fields[c].empty() || std::ranges::any_of(cell_ends, is_surplus) ||
          gap.find(R"("")") != std::string_view::npos) {
        fail(errc::bad_input, "{}: the cell for the {} is empty in {}", file_.location_of(offset),
             format_.columns[c].meaning, excerpt(trim(line)));
      }
      after = fields[c].end();
    }
  }

  std::string expected_row() const {
    return Columns == 1 ? "one " + format_.columns[0].meaning : fmt::format("{} IDs", Columns);
  }

  std::vector<std::string_view> fields_of(std::string_view line) const {
    line = trim(line);
    if (line.starts_with('%')) return {};
    if (line.starts_with('#')) {
      const auto word = line.substr(0, line.find_first_of(separators_));
      return is_missing_value(word) ? std::vector{word} : std::vector<std::string_view>{};
    }
    if (format_.delimiter.find('#') == std::string::npos) line = content_of(line);
    if (format_.ignore_after_space) line = line.substr(0, line.find_first_of(whitespace));
    return words_of(line, separators_);
  }

  bool is_row(std::string_view line) const { return format_.comments ? !fields_of(line).empty() : !trim(line).empty(); }

  void skip_header() {
    std::array<char, 3> head{};
    const auto start = file_.read(0, head);
    first_row_ = start.size() - without_byte_order_mark(start, file_.name()).size();
    line_blocks blocks{file_, first_row_};
    for (auto block = blocks.next(); !block.empty() && format_.header != header_rule::never; block = blocks.next()) {
      while (!block.empty()) {
        const auto line = take_line(block);
        if (!is_row(line)) continue;
        if (format_.header == header_rule::if_names && !std::ranges::all_of(fields_of(line), is_name)) return;
        header_ = trim(line);
        first_line_ = blocks.offset_of(line);
        first_row_ = first_line_ + line.size();
        if (Columns == 2 && edge_end_named(fields_of(line).front()) == 1) {
          fail(errc::bad_input, "{} puts the destination first, but a chunk has the source first", *title());
        }
        return;
      }
    }
  }

  input_file file_;
  table_format<Columns> format_;
  std::string separators_;        ///< All common separators are accepted, since between integers they are unambiguous.
  std::uint64_t first_line_ = 0;  ///< The offset of the header.
  std::uint64_t first_row_ = 0;
  std::string header_;
};

}  // namespace gangway::detail
