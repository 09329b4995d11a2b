#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <simdjson.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/syntax.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// A value in a JSON document, which it keeps alive. It knows where it stands, so asking for what is not there is
/// an `errc::bad_input` such as `graph.json: edges.cites.data[2] should be a string, but is 7`.
class json_value {
 public:
  /// `source` names the text in errors.
  static json_value parse(std::string_view text, std::string source) {
    text = without_byte_order_mark(text, source);
    auto parsed = std::make_shared<document>();
    parsed->source = std::move(source);
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    const simdjson::padded_string padded{text};
    auto problem = parser.allocate(text.size(), deepest_json);
    if (!problem) problem = parser.parse_into_document(parsed->tree, padded).get(root);
    if (problem == simdjson::DEPTH_ERROR) {
      fail(errc::bad_input, "{} is over the limit of {} levels of nesting", parsed->source, deepest_json);
    }
    if (problem) {
      const auto line = line_of_json_error(padded);
      fail(errc::bad_input, "{} is not valid JSON{}: {}", parsed->source, line ? fmt::format(" at line {}", *line) : "",
           simdjson::error_message(problem));
    }
    return {std::move(parsed), root, ""};
  }
  static json_value load(const std::filesystem::path& file) { return parse(read_file(file), input_name(file)); }

  bool is_object() const { return element_.is_object(); }
  bool is_array() const { return element_.is_array(); }
  bool is_text() const { return element_.is_string(); }
  bool is_number() const { return element_.is_number(); }
  bool is_null() const { return element_.is_null(); }

  std::string text() const { return std::string{as<std::string_view>("a string")}; }
  bool boolean() const { return as<bool>("true or false"); }
  double number() const { return as<double>("a number"); }
  std::int64_t integer(std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                       std::int64_t most = std::numeric_limits<std::int64_t>::max()) const {
    const auto value = as<std::int64_t>("a whole number");
    if (value < least) reject(fmt::format("should be at least {}, but is {}", least, value));
    if (value > most) reject(fmt::format("should be at most {}, but is {}", most, value));
    return value;
  }

  std::optional<json_value> find(std::string_view key) const {
    simdjson::dom::element found;
    if (as<simdjson::dom::object>("an object").at_key(key).get(found)) return std::nullopt;
    return member(key, found);
  }
  /// `find` for an optional key that people type, where `Strategy` or `selector` would be ignored unnoticed.
  std::optional<json_value> setting(std::string_view key) const {
    const auto stem = [](std::string_view name) {
      const std::string lower = lower_case(name);
      return lower.substr(0, lower.size() - (lower.ends_with('s') ? 1 : 0));
    };
    for (const auto& [name, value] : members()) {
      if (name != key && stem(name) == stem(key)) value.reject(fmt::format("is not known (did you mean {}?)", key));
    }
    return find(key);
  }
  json_value operator[](std::string_view key) const {
    auto found = find(key);
    if (!found) reject(fmt::format("lacks the key {}", excerpt(key)));
    return *std::move(found);
  }

  /// An object's keys and values, in the order written.
  std::vector<std::pair<std::string, json_value>> members() const {
    std::vector<std::pair<std::string, json_value>> all;
    for (const auto [key, value] : bounded<simdjson::dom::object>("an object"))
      all.emplace_back(key, member(key, value));
    return all;
  }
  /// An array's values.
  std::vector<json_value> items() const {
    std::vector<json_value> all;
    for (const auto item : bounded<simdjson::dom::array>("a list")) {
      all.push_back({document_, item, fmt::format("{}[{}]", path_, all.size())});
    }
    return all;
  }

  /// This value as compact JSON.
  std::string dump() const { return simdjson::minify(element_); }

  /// Fails for a reason of the caller's, which continues a sentence about this value: "names no node type".
  [[noreturn]] void reject(std::string_view reason) const {
    fail(errc::bad_input, "{}: {} {}", document_->source, path_.empty() ? "the document" : path_, reason);
  }

 private:
  struct document {
    std::string source;
    simdjson::dom::document tree;
  };

  json_value(std::shared_ptr<const document> owner, simdjson::dom::element element, std::string path)
      : document_{std::move(owner)}, element_{element}, path_{std::move(path)} {}

  json_value member(std::string_view key, simdjson::dom::element value) const {
    // Each item of a list copies its path, so a long key would multiply.
    return {document_, value, fmt::format("{}{}{:.60}", path_, path_.empty() ? "" : ".", key)};
  }

  template <class T>
  T as(std::string_view kind) const {
    T value{};
    if (element_.get(value)) reject(fmt::format("should be {}, but is {:.60}", kind, dump()));
    return value;
  }

  /// An entry that is listed takes fifty times the memory of its text.
  template <class Container>
  Container bounded(std::string_view kind) const {
    constexpr std::size_t most_entries = 1 << 20;
    const auto all = as<Container>(kind);
    if (all.size() > most_entries) reject(fmt::format("is over the limit of {} entries", most_entries));
    return all;
  }

  std::shared_ptr<const document> document_;
  simdjson::dom::element element_;
  std::string path_;
};

}  // namespace gangway::detail
