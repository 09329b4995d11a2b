#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/elastic/detail/shards/held_shard.hpp>
#include <gangway/elastic/detail/shards/key_index.hpp>
#include <gangway/elastic/detail/shards/table_base.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway::detail {

/// The shards of a `sharded_table`. A shard of a range has every row of that range, in order. A shard of hashed keys
/// has the rows that have been updated, each after its key, in the order of their first updates.
class table_rows final : public shard_values {
 public:
  /// `ends` is empty for hashed keys.
  table_rows(shard_options chosen, std::vector<std::int64_t> ends, row_type type)
      : shard_values{chosen, ends.empty() ? hashed_record_bytes(type) : type.bytes},
        ends_{std::move(ends)},
        ranges_{ends_},
        type_{std::move(type)},
        indexes_(is_hashed() ? chosen.shards : 0, key_index{record_bytes}) {}

  std::size_t row_bytes() const { return type_.bytes; }

  /// Throws if a key is in no range.
  void find_shards(std::span<const std::int64_t> keys, std::span<std::uint32_t> shards) const {
    if (!is_hashed()) return ranges_.find(keys, shards);
    for (std::size_t at = 0; at < keys.size(); ++at)
      shards[at] = static_cast<std::uint32_t>((mix_key(keys[at]) >> 32) * options.shards >> 32);
  }

  /// Null for a hashed key that has never been updated.
  const std::byte* find_row(const held_shard& shard, std::int64_t key) const {
    const auto position = position_of(shard, key);
    return position ? &shard.records()[*position * record_bytes + row_offset()] : nullptr;
  }

  void make_row(std::int64_t key, std::byte* row) const { type_.make(key, row); }

  std::uint32_t find_or_add(held_shard& shard, std::int64_t key) {
    if (const auto position = position_of(shard, key)) return *position;
    const auto position = static_cast<std::uint32_t>(shard.records().size() / record_bytes);
    std::byte* const record = shard.append_record();
    std::memcpy(record, &key, sizeof key);
    indexes_[shard.number()].extend(shard.records());
    make_row(key, record + row_offset());
    return position;
  }

  std::size_t row_offset() const { return is_hashed() ? std::max(sizeof(std::int64_t), type_.alignment) : 0; }

  std::int64_t key_of(const held_shard& shard, std::size_t position) const {
    return is_hashed() ? key_at(&shard.records()[position * record_bytes])
                       : first_key(shard.number()) + static_cast<std::int64_t>(position);
  }

  std::string signature() const override {
    const std::string rows = fmt::format("rows {} of {} bytes", type_.signature, record_bytes);
    if (is_hashed()) return rows + " by hash";
    return fmt::format("{} by ranges {:016x} up to {}", rows, hash_bytes(std::as_bytes(std::span{ends_})),
                       ends_.back());
  }

  void create(int shard, shard_image& image) const override {
    const std::int64_t count = is_hashed() ? 0 : ends_[shard] - first_key(shard);
    resize_to_overwrite(image, count * record_bytes);
    for (std::int64_t at = 0; at < count; ++at) make_row(first_key(shard) + at, &image[at * record_bytes]);
  }

  void load(int shard, std::span<const std::byte> image) override {
    if (is_hashed()) indexes_[shard].extend(image);
  }

  void drop(int shard) override {
    if (is_hashed()) indexes_[shard] = key_index{record_bytes};
  }

  void truncate(int shard, std::span<const std::byte> image, std::size_t records) override {
    if (is_hashed()) indexes_[shard].truncate(image, records);
  }

 private:
  static std::size_t hashed_record_bytes(const row_type& type) {
    return std::max(sizeof(std::int64_t), type.alignment) + type.bytes;
  }

  bool is_hashed() const { return ends_.empty(); }
  std::int64_t first_key(int shard) const { return shard == 0 ? 0 : ends_[shard - 1]; }

  std::optional<std::uint32_t> position_of(const held_shard& shard, std::int64_t key) const {
    if (is_hashed()) return indexes_[shard.number()].find(shard.records(), key);
    return static_cast<std::uint32_t>(key - first_key(shard.number()));
  }

  std::vector<std::int64_t> ends_;
  range_index<std::int64_t> ranges_;
  row_type type_;
  std::vector<key_index> indexes_;  ///< By shard.
};

}  // namespace gangway::detail
