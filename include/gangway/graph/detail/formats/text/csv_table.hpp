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
#include <gangway/graph/detail/formats/text/fast_rows.hpp>
#include <gangway/graph/detail/io/line_blocks.hpp>

namespace gangway::detail {

/// Whether `word` is a marker for a missing number. Skipping one as a title or a comment would shift the later rows.
inline bool is_missing_value(std::string_view word) {
  static constexpr std::array marks{"nan",  "-nan", "inf",     "-inf",  "infinity", "na",     "n/a",   "<na>",  "null",
                                    "none", "#n/a", "#value!", "#ref!", "#div/0!",  "#name?", "#num!", "#null!"};
  return std::ranges::find(marks, lower_case(word)) != marks.end();
}

/// Whether the words of a line above the first row are a title, such as `Export 2024` or `id_1,id_2`.
inline bool is_title(std::span<const std::string_view> words) {
  const auto starts_like_a_number = [](std::string_view word) { return word.find_first_of("0123456789+-.") == 0; };
  if (is_missing_value(words.front())) return false;
  return words.front().find_first_of("0123456789") == std::string_view::npos ||
         std::ranges::none_of(words, starts_like_a_number);
}

template <std::size_t Columns>
struct table_format {
  std::array<column, Columns> columns;
  std::string delimiter = " ";
  bool ignore_after_space = false;  ///< Ignore everything after the first space or tab on a line.
  simd kernel = best_simd();
  /// Infer the delimiter and the number of fields from the first row. Fields after the first `Columns` are ignored.
  bool infer_layout = false;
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
    skip_titles();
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

  /// `name:line` of a row, counted from 0, or of the last row if there are fewer. For errors only.
  std::string location_of_row(std::int64_t row) const {
    std::uint64_t offset = 0;
    line_blocks blocks{file_, first_row_};
    for (auto block = blocks.next(); !block.empty() && row >= 0; block = blocks.next()) {
      while (!block.empty() && row >= 0) {
        const auto line = take_line(block);
        if (fields_of(line).empty()) continue;
        offset = blocks.offset_of(line);
        --row;
      }
    }
    return file_.location_of(offset);
  }

  const input_file& file() const { return file_; }
  std::size_t fields() const { return fields_; }
  bool has_rows() const { return first_row_ < file_.size(); }

  /// `name:line: "text"` of the last line that was skipped as a title, which is the most likely to be a damaged row.
  const std::optional<std::string>& title() const { return title_; }

 private:
  /// Consumes a batch of plain rows from `block`, or else one other line. Returns the number of rows stored.
  template <class T>
  std::size_t parse_rows(fast_rows<Columns>& plain, const line_blocks& blocks, std::string_view& block,
                         std::array<T*, Columns> columns) const {
    if (const std::size_t rows = fields_ == Columns ? plain.take(block, columns) : 0; rows > 0) return rows;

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
    const auto fields = fields_of(line);
    if (fields.empty()) return std::nullopt;
    reject_empty_cells(line, fields, offset);
    const bool differs_in_extra_cells = fields.size() >= Columns && delimiters_in(line) == delimiters_;
    if (fields.size() != fields_ && !differs_in_extra_cells) {
      fail(errc::bad_input, "{}: expected {} on the line, but found {}", file_.location_of(offset), expected_row(),
           excerpt(trim(line)));
    }
    std::array<std::int64_t, Columns> row;
    for (std::size_t c = 0; c < Columns; ++c) {
      const column& wanted = format_.columns[c];
      // pandas writes 3.0 for 3 in a column that had a missing value. More decimals could be a thousands group.
      const auto number = fields[c].substr(0, fields[c].size() - (fields[c].ends_with(".0") ? 2 : 0));
      const auto value = parse_integer<std::int64_t>(number);
      if (!value) {
        fail(errc::bad_input, "{}: {} {} is not a whole number in decimal digits that fits 64 bits",
             file_.location_of(offset), wanted.meaning, excerpt(fields[c]));
      }
      if (*value < 0 || *value >= wanted.limit) wanted.reject(file_.location_of(offset), number);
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

  std::ptrdiff_t delimiters_in(std::string_view line) const {
    return std::ranges::count(line, format_.delimiter.front());
  }

  std::string expected_row() const {
    if (fields_ > Columns) return fmt::format("{} fields, as in the first row,", fields_);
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
    if (format_.infer_layout) line = line.substr(0, line.find('{', 1));  // NetworkX ends a row with a dictionary.
    auto fields = words_of(line, separators_);
    if (fields_ > Columns) std::ranges::transform(fields, fields.begin(), trim);
    return fields;
  }

  /// Sets the delimiter and the number of fields from `line`, the first row.
  void infer_layout_from(std::string_view line, std::string_view title) {
    const auto fields = fields_of(line);
    if (fields.size() < Columns) return;
    const std::string_view row{fields.front().begin(), fields.back().end()};
    // Rarest first: if tabs separate the fields, a comma is part of a number.
    constexpr std::string_view usual = "\t;|, ";
    const auto found = std::ranges::find_first_of(usual, row);
    if (found != usual.end()) format_.delimiter = *found;
    if (fields.size() == Columns) return;
    if (title.starts_with(',') || title.starts_with(R"("",)")) {
      fail(errc::bad_input, "{} leaves the first column unnamed, like pandas' index. Save it with index=False",
           *title_);
    }
    separators_ = format_.delimiter + '"';
    fields_ = std::max(Columns, words_of(row, separators_).size());
    if (fields_ > Columns && format_.delimiter != " ") delimiters_ = delimiters_in(line);
  }

  /// A file with more than a few title lines is probably not a table. They are then not skipped, and fail as rows.
  void skip_titles() {
    constexpr int max_titles = 8;
    std::array<char, 3> head{};
    const auto start = file_.read(0, head);
    const auto origin = start.size() - without_byte_order_mark(start, file_.name()).size();
    int titles = 0;
    std::string last_title;
    line_blocks blocks{file_, origin};
    for (auto block = blocks.next(); !block.empty(); block = blocks.next()) {
      while (!block.empty()) {
        const auto line = take_line(block);
        const auto fields = fields_of(line);
        if (fields.empty()) continue;
        if (!is_title(fields)) {
          first_row_ = blocks.offset_of(line);
          if (format_.infer_layout) infer_layout_from(line, last_title);
          return;
        }
        if (++titles > max_titles) {
          first_row_ = origin;
          title_.reset();
          return;
        }
        last_title = line;
        title_ = fmt::format("{}: {}", file_.location_of(blocks.offset_of(line)), excerpt(trim(line)));
      }
    }
    first_row_ = file_.size();
  }

  input_file file_;
  table_format<Columns> format_;
  std::string separators_;  ///< All common separators are accepted, since between integers they are unambiguous.
  std::size_t fields_ = Columns;
  std::optional<std::ptrdiff_t> delimiters_;  ///< How many the first row has, if it has extra cells.
  std::uint64_t first_row_ = 0;
  std::optional<std::string> title_;
};

}  // namespace gangway::detail
