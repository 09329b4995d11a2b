// What a driver's store sends to its mirrors on the other hosts.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gangway::detail {

/// A point in a store's history: a driver's epoch, and the number of a change under that driver.
struct store_version {
  std::uint64_t epoch = 0, serial = 0;

  friend auto operator<=>(const store_version&, const store_version&) = default;
  auto fields() { return std::tie(epoch, serial); }
};

struct store_change {
  std::string key;
  std::optional<std::string> value;  ///< Nothing if the key was erased.
  auto fields() { return std::tie(key, value); }
};

struct store_changes {
  bool starts_over = false;  ///< They apply to an empty table, as do those that follow until one is `complete`.
  std::vector<store_change> changes;
  std::optional<store_version> complete;  ///< With these, the mirror has the store as it was at that version.
  auto fields() { return std::tie(starts_over, changes, complete); }
};

}  // namespace gangway::detail
