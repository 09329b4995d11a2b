#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/text/records.hpp>

namespace gangway::detail {

inline bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }

/// Whether a comment starts at `line[at]`. After anything but numbers, `#` may be part of a cell.
inline bool starts_comment(std::string_view line, std::size_t at) {
  return line[at] == '#' && at > 0 && (line[at - 1] == ' ' || line[at - 1] == '\t') &&
         line.find_first_not_of("0123456789+-.eE \t,;|\"") == at;
}

inline bool starts_dictionary(std::string_view rest) {
  if (!rest.starts_with("{'") && !rest.starts_with("{}")) return false;
  return trim(rest.substr(0, rest.find_first_of("\r\n"))).ends_with('}');
}

GANGWAY_INLINE std::string without_quotes(std::string_view cell) {
  std::string content;
  for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
    content += cell[at];
    if (cell[at] == '"' && cell[at + 1] == '"') ++at;
  }
  return content;
}

GANGWAY_INLINE char delimiter_of(std::string_view line) {
  // Rarest first: if tabs separate the cells, a comma is part of one.
  constexpr std::string_view usual = "\t;|, ";
  std::size_t best = usual.size() - 1;
  bool quoted = false;
  line = trim(line);
  for (std::size_t at = 0; at < line.size(); ++at) {
    quoted = quoted != (line[at] == '"');
    if (quoted) continue;
    if (starts_comment(line, at) || starts_dictionary(line.substr(at))) break;
    const bool is_padding = line[at] == '\t' && usual.substr(1, 3).find(line[at - 1]) != std::string_view::npos;
    if (!is_padding) best = std::min(best, usual.find(line[at]));
  }
  return usual[best];
}

GANGWAY_INLINE record_reader::record_reader(const input_file& file, std::uint64_t offset, char delimiter)
    : file_{file}, delimiter_{delimiter} {
  load(offset, block_bytes);
}

GANGWAY_INLINE std::string_view& record_reader::next_block() {
  while (lines_.empty() && !has_last_line_) {
    load(offset(), block_bytes);
    while (!lines_.empty() && ends_line(lines_.front())) lines_.remove_prefix(1);
  }
  return lines_;
}

GANGWAY_INLINE void record_reader::load(std::uint64_t offset, std::size_t bytes) {
  block_offset_ = offset;
  for (lines_ = {}; lines_.empty(); bytes *= 2) {
    if (bytes > max_record_bytes) {
      fail(errc::bad_input, "{}: the row is over the limit of {} bytes, or a quote is not closed",
           file_.location_of(offset), max_record_bytes);
    }
    loaded_bytes_ = bytes;
    const std::size_t wanted = std::min<std::uint64_t>(bytes, file_.size() - offset);
    buffer_.resize(std::max(buffer_.size(), wanted + 2 * margin_bytes + 1));
    const auto block = file_.read(offset, {&buffer_[margin_bytes], wanted});
    std::fill_n(&buffer_[margin_bytes + wanted], margin_bytes + 1, '\n');
    has_last_line_ = offset + wanted == file_.size();
    lines_ = {&buffer_[margin_bytes], has_last_line_ ? wanted + 1 : block.find_last_of("\r\n") + 1};
  }
}

GANGWAY_INLINE std::span<const std::string_view> record_reader::take_record() {
  const char* end = split_record();
  for (; end == nullptr; end = split_record()) {
    if (has_last_line_) fail(errc::bad_input, "{}: a quote is not closed", file_.location_of(offset()));
    load(offset(), offset() == block_offset_ ? 2 * loaded_bytes_ : block_bytes);
  }
  lines_.remove_prefix(end - lines_.data());
  return cells_;
}

GANGWAY_INLINE const char* record_reader::skip_blanks(const char* at) const {
  while (*at == ' ' || (*at == '\t' && delimiter_ != '\t')) ++at;
  return at;
}

GANGWAY_INLINE const char* record_reader::split_record() {
  cells_.clear();
  for (const char* at = skip_blanks(&lines_.front());; at = skip_blanks(at)) {
    if (*at == '#' && starts_comment(lines_, at - lines_.data())) return lines_.data() + first_line().size();
    const char* const end = *at == '"' ? take_quoted(at) : take_plain(at);
    if (end == nullptr) return nullptr;
    at = skip_blanks(end);
    if (ends_line(*at)) return at;
    if (*at == delimiter_) {
      ++at;
    } else if (*at == '#' ? !starts_comment(lines_, at - lines_.data()) && (delimiter_ != ' ' || at == end)
                          : delimiter_ != ' ' || at == end) {
      fail(errc::bad_input, "{}: text follows a closing quote in {}. A quote within quotes is written twice",
           file_.location_of(offset()), excerpt(first_line()));
    }
  }
}

GANGWAY_INLINE const char* record_reader::take_quoted(const char* at) {
  const std::string_view rest{at, lines_.data() + lines_.size()};
  std::size_t close = rest.find('"', 1);
  bool has_quotes = false;
  for (; close != std::string_view::npos && rest[close + 1] == '"'; close = rest.find('"', close + 2))
    has_quotes = true;
  if (close == std::string_view::npos) return nullptr;
  auto content = rest.substr(1, close - 1);
  if (has_quotes) {
    const std::string plain = without_quotes(rest.substr(0, close + 1));
    std::ranges::copy(plain, &buffer_[content.data() - buffer_.data()]);
    content = content.substr(0, plain.size());
  }
  cells_.push_back(content);
  return at + close + 1;
}

GANGWAY_INLINE const char* record_reader::take_plain(const char* at) {
  const char* end = at;
  if (*at == '{' && cells_.size() >= 2 && starts_dictionary({at, lines_.data() + lines_.size()})) {
    while (!ends_line(*end)) ++end;
  }
  for (;; ++end) {
    end = next_delimiter_or_low_byte(end, delimiter_);
    if (*end == '#' ? starts_comment(lines_, end - lines_.data()) : ends_cell(*end)) break;
  }
  const char* last = end;
  while (last > at && (last[-1] == ' ' || last[-1] == '\t')) --last;
  cells_.emplace_back(at, last);
  return end;
}

}  // namespace gangway::detail
