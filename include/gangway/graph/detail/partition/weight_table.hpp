#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <gangway/graph/detail/distributed/node_split.hpp>

namespace gangway::detail {

/// Sums weights by key, for one node at a time. It is a hash table that uses only as much memory as the node needs, so
/// that it stays in the cache. The alignment keeps the tables of different threads apart.
class alignas(64) weight_table {
 public:
  /// Call it on an empty table. The keys will be below `key_limit`, and at most `most_keys` different ones.
  void prepare(std::size_t most_keys, std::size_t key_limit) {
    const std::size_t hashed_size = std::bit_ceil(4 * most_keys + 4);
    const bool direct = key_limit <= std::max<std::size_t>(hashed_size, 1 << 13);
    multiplier_ = direct ? 1 : 0x9e3779b97f4a7c15;
    shift_ = direct ? 0 : 64 - std::countr_zero(hashed_size);
    const std::size_t size = direct ? key_limit : hashed_size + most_keys;  // Probing does not wrap around.
    if (entries_.size() < size) {
      entries_.resize(size);
      used_.resize(size + 1);
    }
  }

  [[gnu::always_inline]] void add(node_id key, std::int64_t weight) {
    std::size_t at = key * multiplier_ >> shift_;
    // One test for "neither this key nor free", since either half alone would often be mispredicted.
    while (std::min(entries_[at].key ^ key, ~entries_[at].key) != 0) ++at;
    entry& found = entries_[at];
    used_[count_] = at;
    count_ += found.key == no_node ? 1 : 0;
    found.key = key;
    found.weight += weight;
  }

  /// Calls `visit(key, sum)` for each key, and empties the table.
  template <class Visit>
  [[gnu::always_inline]] void drain(Visit visit) {
    for (std::size_t at = 0; at < count_; ++at) {
      const entry found = std::exchange(entries_[used_[at]], entry{});
      visit(found.key, found.weight);
    }
    count_ = 0;
  }

 private:
  struct entry {
    node_id key = no_node;
    std::int64_t weight = 0;
  };

  std::vector<entry> entries_;
  std::vector<std::size_t> used_;
  std::uint32_t count_ = 0;
  int shift_ = 0;
  unsigned long long multiplier_ = 1;
};

}  // namespace gangway::detail
