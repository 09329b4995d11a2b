#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include <gangway/graph/detail/io/temp_file.hpp>

namespace gangway::detail {

/// IDs in a temporary file, in the order of their rows: 64-bit integers, or strings that each end in `\n`.
struct id_column {
  explicit id_column(const std::filesystem::path& scratch) : file{scratch} {}

  temp_file file;
  bool strings = false;
  std::uint64_t count = 0;
  std::int64_t least = INT64_MAX;
  std::int64_t largest = INT64_MIN;

  void append(std::span<const std::int64_t> ids) {
    auto low = least;
    auto high = largest;
    for (const std::int64_t id : ids) {
      low = std::min(low, id);
      high = std::max(high, id);
    }
    least = low;
    largest = high;
    count += ids.size();
    file.append({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
  }

  /// Passes the integers to `visit` in batches, which it may change.
  template <class Visit>
  void for_each_batch(Visit visit) const {
    const input_file input = file.open();
    std::vector<std::int64_t> batch(8192);
    for (std::uint64_t first = 0; first < count; first += batch.size()) {
      batch.resize(std::min<std::uint64_t>(batch.size(), count - first));
      input.read(first * sizeof(std::int64_t), {reinterpret_cast<char*>(batch.data()), batch.size() * sizeof batch[0]});
      visit(std::span{batch});
    }
  }
};

}  // namespace gangway::detail
