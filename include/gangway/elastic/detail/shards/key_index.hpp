#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

namespace gangway::detail {

/// The finalizer of SplitMix64. Its high half chooses a key's shard, so it must never change.
constexpr std::uint64_t mix_key(std::int64_t key) {
  auto bits = static_cast<std::uint64_t>(key);
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

inline std::int64_t key_at(const std::byte* record) {
  std::int64_t key = 0;
  std::memcpy(&key, record, sizeof key);
  return key;
}

/// Finds a key's position in an array of records that each start with their key. It is a hash table with linear
/// probing, which stores only positions. Every call takes the array as it is then.
class key_index {
 public:
  explicit key_index(std::size_t record_bytes) : record_bytes_{record_bytes} {}

  std::optional<std::uint32_t> find(std::span<const std::byte> records, std::int64_t key) const {
    if (slots_.empty()) return std::nullopt;
    const std::uint32_t position = slots_[slot_of(records, key)];
    return position == vacant ? std::nullopt : std::optional{position};
  }

  /// Indexes the records that have been appended.
  void extend(std::span<const std::byte> records) {
    const std::size_t count = records.size() / record_bytes_;
    if (4 * count > 3 * slots_.size()) {
      std::size_t slots = 16;
      while (4 * count > 3 * slots) slots *= 2;
      slots_.assign(slots, vacant);
      count_ = 0;
    }
    for (; count_ < count; ++count_) slots_[slot_of(records, key_at(&records[count_ * record_bytes_]))] = count_;
  }

  /// Forgets the records from position `count` on. No earlier one has had to probe past them.
  void truncate(std::span<const std::byte> records, std::size_t count) {
    for (; count_ > count; --count_) slots_[slot_of(records, key_at(&records[(count_ - 1) * record_bytes_]))] = vacant;
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  /// The key's slot, or the vacant one that it would take.
  std::size_t slot_of(std::span<const std::byte> records, std::int64_t key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = mix_key(key) & mask;
    while (slots_[slot] != vacant && key_at(&records[slots_[slot] * record_bytes_]) != key) slot = (slot + 1) & mask;
    return slot;
  }

  std::size_t record_bytes_;
  std::vector<std::uint32_t> slots_;
  std::uint32_t count_ = 0;
};

}  // namespace gangway::detail
