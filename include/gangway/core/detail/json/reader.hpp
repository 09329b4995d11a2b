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

#include <gangway/core/detail/config.hpp>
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
  static json_value parse(std::string_view text, std::string source);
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
                       std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;

  std::optional<json_value> find(std::string_view key) const;
  /// `find` for an optional key that people type, where `Strategy` or `selector` would be ignored unnoticed.
  std::optional<json_value> setting(std::string_view key) const;
  json_value operator[](std::string_view key) const;

  /// An object's keys and values, in the order written.
  std::vector<std::pair<std::string, json_value>> members() const;
  /// An array's values.
  std::vector<json_value> items() const;

  /// This value as compact JSON.
  std::string dump() const { return simdjson::minify(element_); }

  /// Fails for a reason of the caller's, which continues a sentence about this value: "names no node type".
  [[noreturn]] void reject(std::string_view reason) const;

 private:
  struct document {
    std::string source;
    simdjson::dom::document tree;
  };

  json_value(std::shared_ptr<const document> owner, simdjson::dom::element element, std::string path);

  json_value member(std::string_view key, simdjson::dom::element value) const;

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

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/json/reader.ipp>
#endif
