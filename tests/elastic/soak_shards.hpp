#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include <fmt/format.h>

#include <gangway/elastic/sharded_state.hpp>
#include <gangway/elastic/sharded_table.hpp>

/// The soak's sharded state, of both kinds. Every change is an addition, so one that is lost or repeated shows for
/// good.
class soak_shards {
 public:
  soak_shards(gangway::state_base& state, int copies)
      : state_{state}, sums_{{.shards = 24, .copies = copies}}, rounds_{{.shards = 16, .copies = copies}} {
    state.attach(sums_);
    state.attach(rounds_);
  }

  /// Collective. Call it once before each commit, with this member's items.
  void add(gangway::work_items::share items) {
    std::vector<std::int64_t> keys, amounts;
    for (const std::int64_t item : items) {
      keys.push_back(item % key_count);
      amounts.push_back(item);
    }
    sums_.update(keys, amounts, [](std::int64_t& sum, std::int64_t amount) { sum += amount; });
    for (const int shard : rounds_.owned()) {
      if (state_.commits() % (shard + 1) == 0) ++rounds_.modify(shard);
    }
  }

  /// Collective. Throws unless the shards are those of the last commit, which had taken so many items.
  void check(std::int64_t taken) {
    std::vector<std::int64_t> keys(key_count);
    for (std::int64_t key = 0; key < key_count; ++key) keys[key] = key;
    const std::vector<std::int64_t> sums = sums_.read(keys);
    for (const std::int64_t key : keys) {
      const std::int64_t count = (taken - key + key_count - 1) / key_count;
      require(sums[key] == count * key + key_count * (count * (count - 1) / 2), "row", key);
    }
    for (const int shard : rounds_.owned())
      require(rounds_.get(shard) == (state_.commits() + shard) / (shard + 1), "shard", shard);
  }

 private:
  static constexpr std::int64_t key_count = 997;

  void require(bool is_right, const char* what, std::int64_t number) const {
    if (!is_right) throw std::logic_error{fmt::format("{} {} is wrong at commit {}", what, number, state_.commits())};
  }

  gangway::state_base& state_;
  gangway::sharded_table<std::int64_t> sums_;
  gangway::sharded_state<std::uint64_t> rounds_;
};
