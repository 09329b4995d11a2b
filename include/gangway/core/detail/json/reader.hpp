#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// A value in a parsed JSON document, which it keeps alive. It knows its path, so a missing key or a wrong type is an
/// `errc::bad_input` such as `graph.json: edges.cites.data[2] should be a string, but is 7`.
class json_value {
 public:
  /// `source` names the text in errors.
  static json_value parse(std::string_view text, std::string source);
  static json_value load(const std::filesystem::path& file);

  bool is_object() const;
  bool is_array() const;
  bool is_text() const;
  bool is_number() const;
  bool is_null() const;

  std::string text() const;
  bool boolean() const;
  double number() const;
  std::int64_t integer(std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                       std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;

  std::optional<json_value> find(std::string_view key) const;
  /// `find` for an optional key in a hand-written file. It rejects a key that differs only in case or a final `s`,
  /// which would otherwise be silently ignored.
  std::optional<json_value> setting(std::string_view key) const;
  json_value operator[](std::string_view key) const;

  /// An object's keys and values, in the order written.
  std::vector<std::pair<std::string, json_value>> members() const;
  /// An array's values.
  std::vector<json_value> items() const;

  /// This value as compact JSON.
  std::string dump() const;

  /// Throws `errc::bad_input` with the source, this value's path and then `reason`, such as "names no node type".
  [[noreturn]] void reject(std::string_view reason) const;

 private:
  struct document;

  /// The bytes of a `simdjson::dom::element`, so that this header does not need simdjson.
  using element_bytes = std::array<std::uintptr_t, 2>;

  json_value(std::shared_ptr<const document> owner, element_bytes element, std::string path);

  json_value member(std::string_view key, element_bytes value) const;

  /// Converts to `T`. `kind` describes that type in the error.
  template <class T>
  T as(std::string_view kind) const;

  /// Also limits the number of entries, since a `json_value` can take fifty times the memory of its text.
  template <class Container>
  Container as_bounded(std::string_view kind) const;

  std::shared_ptr<const document> document_;
  element_bytes element_;
  std::string path_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/json/reader.ipp>
#endif
