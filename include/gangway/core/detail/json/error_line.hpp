#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include <simdjson.h>

// Finds the line of a JSON syntax error, for the message.
namespace gangway::detail {

inline constexpr int max_json_depth = 64;

/// Visits every part of a value, and throws at the first error.
inline void validate_json(simdjson::ondemand::value value, int depth) {
  using type = simdjson::ondemand::json_type;
  if (depth > max_json_depth) throw simdjson::simdjson_error{simdjson::DEPTH_ERROR};
  const type kind = value.type().value();
  if (kind == type::object) {
    simdjson::ondemand::object fields = value.get_object().value();
    for (auto field : fields) {
      static_cast<void>(field.unescaped_key().value());
      validate_json(field.value().value(), depth + 1);
    }
  } else if (kind == type::array) {
    simdjson::ondemand::array items = value.get_array().value();
    for (auto each : items) validate_json(each.value(), depth + 1);
  } else if (kind == type::string) {
    static_cast<void>(value.get_string().value());
  } else if (kind == type::number) {
    static_cast<void>(value.get_double().value());
  } else if (kind == type::boolean) {
    static_cast<void>(value.get_bool().value());
  } else if (!value.is_null()) {
    throw simdjson::simdjson_error{simdjson::N_ATOM_ERROR};
  }
}

/// The first line with an unclosed string or bad UTF-8, for which simdjson reports no position. A JSON string cannot
/// span lines, so each line can be parsed alone.
[[gnu::cold]] inline std::optional<std::ptrdiff_t> first_unreadable_line(const simdjson::padded_string& text) {
  simdjson::ondemand::parser parser;
  std::string_view rest = text;
  for (std::ptrdiff_t number = 1; !rest.empty(); ++number) {
    const auto line = rest.substr(0, rest.find('\n'));
    const auto problem = parser.iterate(line, rest.size() + simdjson::SIMDJSON_PADDING).error();
    if (problem != simdjson::SUCCESS && problem != simdjson::EMPTY) return number;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return std::nullopt;
}

/// The line of the first syntax error. Only simdjson's On Demand parser reports a position.
[[gnu::cold]] inline std::optional<std::ptrdiff_t> line_of_json_error(const simdjson::padded_string& text) {
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  if (parser.iterate(text).get(document)) return first_unreadable_line(text);
  bool is_past_error = false;
  try {
    validate_json(document.get_value().value(), 1);
  } catch (const simdjson::simdjson_error& found) {
    is_past_error = found.error() == simdjson::STRING_ERROR;
  }
  std::string_view read = text;
  if (const char* stop = nullptr; !document.current_location().get(stop)) {
    read = read.substr(0, stop - text.data() + (is_past_error ? 0 : 1));
  }
  return 1 + std::ranges::count(read.substr(0, read.find_last_not_of(" \t\r\n")), '\n');
}

}  // namespace gangway::detail
