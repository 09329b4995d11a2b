#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/deadline.hpp>

namespace gangway {

/// A key-value store that a job's members share, and through which they find each other.
/// Keys and values are arbitrary bytes.
///
/// - `set(key, value)` creates or overwrites. Once it returns, every handle on the store sees the value.
/// - `get(key, deadline)` waits for the key to exist, and returns nothing if it does not by then.
/// - `add(key, amount)` adds to a decimal number, atomically, and returns the total. A missing key counts as 0.
/// - `claim(key, value)` sets the key only if it is missing or empty, atomically, and returns the resulting value.
/// - `erase(key)` returns whether the key existed.
///
/// A store that cannot be reached throws `error` after a bounded time. One thread uses a handle at a time.
/// `testing::check_store` tests all of this.
template <class Store>
concept store_policy = requires(Store& store, std::string_view key, std::string_view value, deadline until) {
  store.set(key, value);
  { store.get(key, until) } -> std::same_as<std::optional<std::string>>;
  { store.add(key, std::int64_t{}) } -> std::same_as<std::int64_t>;
  { store.claim(key, value) } -> std::same_as<std::string>;
  { store.erase(key) } -> std::same_as<bool>;
};

}  // namespace gangway
