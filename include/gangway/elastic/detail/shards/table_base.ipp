#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/prefetch.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>
#include <gangway/elastic/detail/shards/table_base.hpp>
#include <gangway/elastic/detail/shards/table_rows.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

inline std::shared_ptr<table_rows> make_table_rows(const table_options& options, row_type type) {
  if (options.rows < 0) fail(errc::invalid_argument, "table_options::rows must be at least 0, not {}", options.rows);
  if (options.rows > 0 && !options.ends.empty())
    fail(errc::invalid_argument, "table_options has both `rows` and `ends`; choose one");
  const auto ranges = static_cast<int>(std::min<std::size_t>(options.ends.size(), INT32_MAX));
  const shard_options chosen = validated({ranges > 0 ? ranges : options.shards, options.copies});
  std::vector<std::int64_t> ends = options.ends;
  for (std::int64_t shard = 1; options.rows > 0 && shard <= chosen.shards; ++shard)
    ends.push_back(shard * (options.rows / chosen.shards) + std::min(shard, options.rows % chosen.shards));
  auto rows = std::make_shared<table_rows>(chosen, ends, std::move(type));
  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  if (const auto most = std::ranges::max_element(ends); most != ends.end() && *most >= UINT32_MAX)
    fail(errc::invalid_argument, "a shard would have {} rows, but the limit is {}; use more", *most, UINT32_MAX - 1);
  return rows;
}

/// Each count, times `factor`.
inline std::vector<std::size_t> scaled_counts(std::vector<std::size_t> counts, std::size_t factor) {
  for (std::size_t& count : counts) count *= factor;
  return counts;
}

GANGWAY_INLINE table_base::table_base(const table_options& options, row_type type)
    : sharded_base{make_table_rows(options, std::move(type))} {}

GANGWAY_INLINE table_rows& table_base::rows() const { return static_cast<table_rows&>(values()); }

GANGWAY_INLINE process_group& table_base::group() const {
  if (values().group == nullptr) {
    fail(errc::invalid_argument,
         "cannot read or update a table that has no group; use it inside worker.elastic(state, table, work), or after "
         "state.attach(table) and state.sync(group)");
  }
  return *values().group;
}

GANGWAY_INLINE int table_base::shard_of(std::int64_t key) const {
  std::uint32_t shard = 0;
  rows().find_shards({&key, 1}, {&shard, 1});
  return static_cast<int>(shard);
}

GANGWAY_INLINE void table_base::route(key_span keys) {
  const std::vector<int>& owners = values().owners;
  counts_.assign(group().size(), 0);
  shards_.resize(keys.size());
  rows().find_shards(keys, shards_);
  for (const std::uint32_t shard : shards_) ++counts_[owners[shard]];
  std::vector<std::size_t> next(counts_.size());
  std::exclusive_scan(counts_.begin(), counts_.end(), next.begin(), std::size_t{0});
  places_.resize(keys.size());
  outgoing_keys_.resize(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at) outgoing_keys_[places_[at] = next[owners[shards_[at]]]++] = keys[at];
  group().all_to_all_uneven(outgoing_keys_, counts_, incoming_keys_);
  shards_.resize(incoming_keys_.values.size());
  rows().find_shards(incoming_keys_.values, shards_);
  for (const std::uint32_t shard : shards_) {
    if (owners[shard] != group().rank()) fail(errc::mismatch, "the members read or update different tables at once");
  }
}

GANGWAY_INLINE void table_base::read_rows(key_span keys, std::span<std::byte> into) {
  const table_rows& table = rows();
  const std::size_t size = table.row_bytes();
  if (into.size() != keys.size() * size)
    fail(errc::invalid_argument, "cannot read {} keys into {} rows; pass one for each", keys.size(),
         into.size() / size);
  route(keys);
  shard_store& held = store();
  const std::vector<std::int64_t>& asked = incoming_keys_.values;
  outgoing_.resize(asked.size() * size);
  const auto locate = [&](std::size_t at) {
    const std::byte* const row = table.find_row(held[first_shard() + static_cast<int>(shards_[at])], asked[at]);
    __builtin_prefetch(row);
    return row;
  };
  read_ahead(asked.size(), locate, [&](std::size_t at, const std::byte* row) {
    if (row == nullptr) return table.make_row(asked[at], &outgoing_[at * size]);
    std::memcpy(&outgoing_[at * size], row, size);
  });
  group().all_to_all_uneven(outgoing_, scaled_counts(incoming_keys_.counts(), size), incoming_);
  if (incoming_.values.size() != into.size()) fail(errc::mismatch, "some members read a table while others do not");
  for (std::size_t at = 0; at < keys.size(); ++at)
    std::memcpy(&into[at * size], &incoming_.values[places_[at] * size], size);
}

GANGWAY_INLINE void table_base::update_rows(key_span keys, std::span<const std::byte> changes, std::size_t size,
                                            const row_updater& apply) {
  if (changes.size() != keys.size() * size) {
    fail(errc::invalid_argument, "cannot update {} keys with {} changes; pass one for each", keys.size(),
         changes.size() / size);
  }
  route(keys);
  outgoing_.resize(changes.size());
  for (std::size_t at = 0; at < keys.size(); ++at)
    std::memcpy(&outgoing_[places_[at] * size], &changes[at * size], size);
  group().all_to_all_uneven(outgoing_, scaled_counts(counts_, size), incoming_);
  const std::size_t count = shards_.size();
  if (incoming_.values.size() != count * size) fail(errc::mismatch, "some members update a table while others do not");

  table_rows& table = rows();
  shard_store& held = store();
  const auto shard_at = [&](std::size_t at) -> held_shard& {
    return held[first_shard() + static_cast<int>(shards_[at])];
  };
  const auto lock = held.lock_to_change();
  // Adding a row may move the others, so all are added first.
  positions_.resize(count);
  for (std::size_t at = 0; at < count; ++at)
    positions_[at] = table.find_or_add(shard_at(at), incoming_keys_.values[at]);
  changing_.resize(count);
  const auto locate = [&](std::size_t at) {
    __builtin_prefetch(&shard_at(at).records()[positions_[at] * table.record_bytes], 1);
    return positions_[at];
  };
  read_ahead(count, locate, [&](std::size_t at, std::uint32_t position) {
    changing_[at] = shard_at(at).modify_record(position) + table.row_offset();
  });
  apply(changing_, incoming_.values.data());
}

GANGWAY_INLINE void table_base::visit_rows(const std::function<void(std::int64_t, const std::byte*)>& visit) const {
  const table_rows& table = rows();
  for (const int number : owned()) {
    const held_shard& shard = store()[first_shard() + number];
    for (std::size_t at = 0; at * table.record_bytes < shard.records().size(); ++at)
      visit(table.key_of(shard, at), &shard.records()[at * table.record_bytes + table.row_offset()]);
  }
}

}  // namespace gangway::detail
