#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/store/detail/table.hpp>

namespace gangway::detail {

GANGWAY_INLINE void check_store_entry(std::string_view key, std::string_view value) {
  if (key.size() > max_store_key_bytes || value.size() > max_store_value_bytes) {
    fail(errc::invalid_argument, "a store takes keys of up to {} bytes and values of up to {}, not {} and {}",
         max_store_key_bytes, max_store_value_bytes, key.size(), value.size());
  }
}

GANGWAY_INLINE void store_table::set(std::string_view key, std::string_view value) {
  check_store_entry(key, value);
  if (key.starts_with(bulk_store_prefix)) {
    entries_.insert_or_assign(std::string{key}, bulk_.append(value));
  } else {
    entries_.insert_or_assign(std::string{key}, std::string{value});
  }
}

GANGWAY_INLINE std::optional<std::string> store_table::find(std::string_view key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return std::nullopt;
  const auto* in_file = std::get_if<value_file::extent>(&entry->second);
  return in_file != nullptr ? bulk_.read(*in_file) : std::get<std::string>(entry->second);
}

GANGWAY_INLINE std::optional<std::int64_t> store_table::number(std::string_view key) const {
  return parse_integer<std::int64_t>(find(key).value_or("0"));
}

GANGWAY_INLINE std::int64_t store_table::add(std::string_view key, std::int64_t amount) {
  const auto before = number(key);
  std::int64_t total = 0;
  if (!before || __builtin_add_overflow(*before, amount, &total)) {
    fail(errc::invalid_argument, "cannot add {} to the value of store key {:?}", amount, key);
  }
  set(key, std::to_string(total));
  return total;
}

GANGWAY_INLINE std::string store_table::compare_set(std::string_view key, std::string_view expected,
                                                    std::string_view desired) {
  const auto current = find(key);
  if (current.value_or("") != expected) return current.value_or(std::string{expected});
  set(key, desired);
  return std::string{desired};
}

GANGWAY_INLINE void store_table::append(std::string_view key, std::string_view value) {
  if (key.starts_with(bulk_store_prefix)) return set(key, find(key).value_or("").append(value));
  std::get<std::string>(entries_[std::string{key}]) += value;
}

GANGWAY_INLINE std::vector<std::string_view> store_table::keys() const {
  std::vector<std::string_view> all;
  all.reserve(entries_.size());
  for (const auto& entry : entries_) all.emplace_back(entry.first);
  return all;
}

}  // namespace gangway::detail
