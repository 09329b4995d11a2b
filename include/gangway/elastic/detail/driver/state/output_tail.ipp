#pragma once

#include <algorithm>
#include <utility>

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/state/output_tail.hpp>

namespace gangway::detail::control {

inline std::string visible_text(std::string_view line) {
  constexpr std::size_t longest = 400;
  line = line.substr(0, line.find_last_not_of(whitespace) + 1);
  line.remove_prefix(line.rfind('\r') + 1);
  std::string shown;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const auto byte = static_cast<unsigned char>(line[at]);
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (shown.size() >= longest && !continues_character) return shown + "...";
    if (line.substr(at).starts_with("\x1b[")) {
      at += 2;
      while (at < line.size() && line[at] < '@') ++at;
    } else if (byte == '\t') {
      shown += ' ';
    } else if (byte >= ' ' && byte != 0x7f && !(continues_character && shown.empty())) {
      shown += line[at];
    }
  }
  return shown;
}

GANGWAY_INLINE std::vector<std::string> last_visible_lines(std::string_view text, std::size_t count) {
  std::vector<std::string> lines;
  while (!text.empty() && lines.size() < count) {
    const std::size_t start = text.rfind('\n') + 1;
    if (std::string line = visible_text(text.substr(start)); !trim(line).empty()) lines.push_back(std::move(line));
    text = text.substr(0, start == 0 ? 0 : start - 1);
  }
  std::ranges::reverse(lines);
  return lines;
}

GANGWAY_INLINE void output_tail::add(clock::time_point now, bool is_error, std::string_view text) {
  last_at_ = now;
  text_ += text.substr(text.size() - std::min(text.size(), kept_bytes));
  if (text_.size() > 2 * kept_bytes) text_.erase(0, text_.size() - kept_bytes);
  if (is_error && !text.empty()) find_exception(now, text);
}

GANGWAY_INLINE void output_tail::find_exception(clock::time_point now, std::string_view text) {
  errors_ += text;
  std::size_t after = 0;
  for (const char* mark : {"Error: ", "Error\n", "Exception: ", "what():", "panicked at"}) {
    while (const std::size_t next = errors_.find(mark, after) + 1) after = next;
  }
  if (after > 0) {
    const std::size_t start = errors_.rfind('\n', after) + 1;
    exception_ = visible_text(std::string_view{errors_}.substr(start, errors_.find('\n', start) - start));
    exception_at_ = now;
  }
  errors_.erase(0, errors_.find_last_of("\r\n") + 1);
  if (errors_.size() > kept_bytes) errors_.clear();
}

GANGWAY_INLINE std::vector<std::string> output_tail::last_lines(std::size_t count) const {
  return last_visible_lines(text_, count);
}

GANGWAY_INLINE std::string output_tail::last_line() const {
  const auto lines = last_lines(1);
  return lines.empty() ? "" : lines.front();
}

}  // namespace gangway::detail::control
