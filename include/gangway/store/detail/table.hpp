#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/store/detail/value_file.hpp>

namespace gangway::detail {

/// PyTorch's limits, which apply to every store so that they are interchangeable.
inline constexpr std::size_t max_store_key_bytes = 8192;
inline constexpr std::size_t max_store_value_bytes = 8 << 20;

/// The value of a key that starts with this is kept in a file, and takes no memory.
inline constexpr std::string_view bulk_store_prefix = "gangway-bulk/";

/// Throws `errc::invalid_argument` if either is over its limit.
void check_store_entry(std::string_view key, std::string_view value = {});

/// The contents of a store, with no waiting and no locking.
class store_table {
 public:
  void set(std::string_view key, std::string_view value);

  bool contains(std::string_view key) const { return entries_.contains(key); }

  std::optional<std::string> find(std::string_view key) const;

  /// A missing key counts as 0. Returns nothing if the value is not an integer.
  std::optional<std::int64_t> number(std::string_view key) const;

  std::int64_t add(std::string_view key, std::int64_t amount);

  /// A missing key counts as empty. If something else was expected for it, this returns `expected`, like PyTorch.
  std::string compare_set(std::string_view key, std::string_view expected, std::string_view desired);

  /// As in PyTorch, the limit on a value applies to each request, and not to their sum.
  void append(std::string_view key, std::string_view value);

  bool erase(std::string_view key) { return entries_.erase(std::string{key}) > 0; }

  std::size_t size() const { return entries_.size(); }
  std::vector<std::string_view> keys() const;

 private:
  std::map<std::string, std::variant<std::string, value_file::extent>, std::less<>> entries_;
  value_file bulk_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/table.ipp>
#endif
