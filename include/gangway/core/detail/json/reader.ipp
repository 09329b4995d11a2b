#pragma once

#include <bit>

#include <simdjson.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/error_line.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

struct json_value::document {
  std::string source;
  simdjson::dom::document tree;
};

template <class T>
T json_value::as(std::string_view kind) const {
  T value{};
  if (std::bit_cast<simdjson::dom::element>(element_).get(value))
    reject(fmt::format("should be {}, but is {:.60}", kind, dump()));
  return value;
}

template <class Container>
Container json_value::as_bounded(std::string_view kind) const {
  constexpr std::size_t max_entries = 1 << 20;
  const auto all = as<Container>(kind);
  if (all.size() > max_entries) reject(fmt::format("is over the limit of {} entries", max_entries));
  return all;
}

GANGWAY_INLINE json_value json_value::parse(std::string_view text, std::string source) {
  text = without_byte_order_mark(text, source);
  auto parsed = std::make_shared<document>();
  parsed->source = std::move(source);
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const simdjson::padded_string padded{text};
  auto problem = parser.allocate(text.size(), max_json_depth);
  if (!problem) problem = parser.parse_into_document(parsed->tree, padded).get(root);
  if (problem == simdjson::DEPTH_ERROR) {
    fail(errc::bad_input, "{} is over the limit of {} levels of nesting", parsed->source, max_json_depth);
  }
  if (problem) {
    const auto line = line_of_json_error(padded);
    fail(errc::bad_input, "{} is not valid JSON{}: {}", parsed->source, line ? fmt::format(" at line {}", *line) : "",
         simdjson::error_message(problem));
  }
  return {std::move(parsed), std::bit_cast<element_bytes>(root), ""};
}

GANGWAY_INLINE json_value json_value::load(const std::filesystem::path& file) {
  return parse(read_file(file), input_name(file));
}

GANGWAY_INLINE bool json_value::is_object() const {
  return std::bit_cast<simdjson::dom::element>(element_).is_object();
}
GANGWAY_INLINE bool json_value::is_array() const { return std::bit_cast<simdjson::dom::element>(element_).is_array(); }
GANGWAY_INLINE bool json_value::is_text() const { return std::bit_cast<simdjson::dom::element>(element_).is_string(); }
GANGWAY_INLINE bool json_value::is_number() const {
  return std::bit_cast<simdjson::dom::element>(element_).is_number();
}
GANGWAY_INLINE bool json_value::is_null() const { return std::bit_cast<simdjson::dom::element>(element_).is_null(); }

GANGWAY_INLINE std::string json_value::text() const { return std::string{as<std::string_view>("a string")}; }
GANGWAY_INLINE bool json_value::boolean() const { return as<bool>("true or false"); }
GANGWAY_INLINE double json_value::number() const { return as<double>("a number"); }

GANGWAY_INLINE std::int64_t json_value::integer(std::int64_t least, std::int64_t most) const {
  const auto value = as<std::int64_t>("a whole number");
  if (value < least) reject(fmt::format("should be at least {}, but is {}", least, value));
  if (value > most) reject(fmt::format("should be at most {}, but is {}", most, value));
  return value;
}

GANGWAY_INLINE std::optional<json_value> json_value::find(std::string_view key) const {
  simdjson::dom::element found;
  if (as<simdjson::dom::object>("an object").at_key(key).get(found)) return std::nullopt;
  return member(key, std::bit_cast<element_bytes>(found));
}

GANGWAY_INLINE std::optional<json_value> json_value::setting(std::string_view key) const {
  const auto stem = [](std::string_view name) {
    const std::string lower = lower_case(name);
    return lower.substr(0, lower.size() - (lower.ends_with('s') ? 1 : 0));
  };
  for (const auto& [name, value] : members()) {
    if (name != key && stem(name) == stem(key)) value.reject(fmt::format("is not known (did you mean {}?)", key));
  }
  return find(key);
}

GANGWAY_INLINE json_value json_value::operator[](std::string_view key) const {
  auto found = find(key);
  if (!found) reject(fmt::format("lacks the key {}", excerpt(key)));
  return *std::move(found);
}

GANGWAY_INLINE std::vector<std::pair<std::string, json_value>> json_value::members() const {
  std::vector<std::pair<std::string, json_value>> all;
  for (const auto [key, value] : as_bounded<simdjson::dom::object>("an object")) {
    all.emplace_back(key, member(key, std::bit_cast<element_bytes>(value)));
  }
  return all;
}

GANGWAY_INLINE std::vector<json_value> json_value::items() const {
  std::vector<json_value> all;
  for (const auto item : as_bounded<simdjson::dom::array>("a list")) {
    all.push_back({document_, std::bit_cast<element_bytes>(item), fmt::format("{}[{}]", path_, all.size())});
  }
  return all;
}

GANGWAY_INLINE std::string json_value::dump() const {
  return simdjson::minify(std::bit_cast<simdjson::dom::element>(element_));
}

GANGWAY_INLINE void json_value::reject(std::string_view reason) const {
  fail(errc::bad_input, "{}: {} {}", document_->source, path_.empty() ? "the document" : path_, reason);
}

GANGWAY_INLINE json_value::json_value(std::shared_ptr<const document> owner, element_bytes element, std::string path)
    : document_{std::move(owner)}, element_{element}, path_{std::move(path)} {}

GANGWAY_INLINE json_value json_value::member(std::string_view key, element_bytes value) const {
  // Truncate the key, since every item below it holds a copy of the path.
  return {document_, value, fmt::format("{}{}{:.60}", path_, path_.empty() ? "" : ".", key)};
}

}  // namespace gangway::detail
