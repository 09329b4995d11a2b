#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// `text` as a quoted JSON string. Each byte of invalid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

/// Text that is already JSON, and is inserted as it is.
struct json_text {
  std::string json;
};

/// Compact JSON for a `json_text`, a string, a number or a bool, or for a map or any other range of these.
template <class Value>
std::string json_of(const Value& value);

/// Builds a JSON object, with its keys in the order added.
class json_object : public json_text {
 public:
  json_object() : json_text{"{}"} {}

  template <class Value>
  json_object& add(std::string_view key, const Value& value) {
    return add_json(key, json_of(value));
  }

 private:
  json_object& add_json(std::string_view key, std::string_view value);
};

template <class Range, class Convert = std::identity>
json_text json_array(const Range& items, Convert convert = {}) {
  std::string json = "[";
  for (const auto& item : items) json.append(json.size() > 1 ? "," : "").append(json_of(std::invoke(convert, item)));
  return {json + ']'};
}

template <class Value>
std::string json_of(const Value& value) {
  if constexpr (std::derived_from<Value, json_text>) {
    return value.json;
  } else if constexpr (std::convertible_to<const Value&, std::string_view>) {
    return json_string(value);
  } else if constexpr (std::floating_point<Value>) {
    return std::isfinite(value) ? fmt::format("{}", value) : "null";
  } else if constexpr (std::integral<Value>) {
    return fmt::format("{}", value);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    json_object object;
    for (const auto& [key, held] : value) object.add(key, held);
    return object.json;
  } else {
    return json_array(value).json;
  }
}

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/json/writer.ipp>
#endif
