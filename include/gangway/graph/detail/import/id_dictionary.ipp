#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include <gangway/graph/detail/import/id_dictionary.hpp>
#include <gangway/graph/detail/import/splitmix64.hpp>

namespace gangway::detail {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

/// The first 8 bytes as a number that compares as they do.
inline std::uint64_t leading_bytes(std::string_view bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return __builtin_bswap64(word);
}

GANGWAY_INLINE std::int64_t integer_in_run(std::string_view bytes) {
  return static_cast<std::int64_t>(leading_bytes(bytes) ^ sign_bit);
}

GANGWAY_INLINE id_dictionary::id_dictionary(std::size_t memory_bytes)
    : max_slots_{std::bit_floor(std::max<std::size_t>(8, memory_bytes / 2 / sizeof(slot)))},
      max_text_bytes_{memory_bytes / 2},
      slots_(std::min<std::size_t>(max_slots_, 2048)) {}

GANGWAY_INLINE std::size_t id_dictionary::home_of(std::uint64_t key) const {
  return splitmix64(key) & (slots_.size() - 1);
}

GANGWAY_INLINE std::string_view id_dictionary::string_of(const slot& entry) const {
  std::uint16_t length = 0;
  std::memcpy(&length, &text_[entry.text], sizeof length);
  return {&text_[entry.text + sizeof length], length};
}

GANGWAY_INLINE bool id_dictionary::make_room() {
  if (slots_.size() == max_slots_) return size_ < max_slots_ / 4 * 3;
  const auto old = std::exchange(slots_, std::vector<slot>(std::min(max_slots_, 4 * slots_.size())));
  for (const slot& entry : old) {
    if (entry.code == unused) continue;
    std::size_t at = home_of(entry.key);
    while (slots_[at].code != unused) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = entry;
  }
  return true;
}

GANGWAY_INLINE std::size_t id_dictionary::add_keys(std::span<const std::int64_t> keys, const std::string_view* strings,
                                                   std::uint32_t* codes) {
  constexpr std::size_t ahead = 16;
  for (std::size_t next = 0; next < keys.size(); ++next) {
    if ((size_ >= slots_.size() / 2 && !make_room()) || text_.size() >= max_text_bytes_) return next;
    // Nearly every lookup misses the cache, for the slot and then for the string.
    if (next + 2 * ahead < keys.size()) {
      __builtin_prefetch(&slots_[home_of(keys[next + 2 * ahead])]);
      if (strings != nullptr) __builtin_prefetch(text_.data() + slots_[home_of(keys[next + ahead])].text);
    }
    const auto key = static_cast<std::uint64_t>(keys[next]);
    std::size_t at = home_of(key);
    while (slots_[at].code != unused &&
           (slots_[at].key != key || (strings != nullptr && string_of(slots_[at]) != strings[next]))) {
      at = (at + 1) & (slots_.size() - 1);
    }
    if (slots_[at].code == unused) {
      slots_[at] = {key, size_++, static_cast<std::uint32_t>(text_.size())};
      if (strings != nullptr) {
        const auto length = static_cast<std::uint16_t>(strings[next].size());
        text_.append(reinterpret_cast<const char*>(&length), sizeof length).append(strings[next]);
      }
    }
    codes[next] = slots_[at].code;
  }
  return keys.size();
}

GANGWAY_INLINE std::size_t id_dictionary::add(std::span<const std::int64_t> ids, std::uint32_t* codes) {
  return add_keys(ids, nullptr, codes);
}

GANGWAY_INLINE std::size_t id_dictionary::add(std::span<const std::string_view> ids, std::uint32_t* codes) {
  text_.reserve(max_text_bytes_ + UINT16_MAX + 2);
  hashes_.resize(ids.size());
  for (std::size_t at = 0; at < ids.size(); ++at) {
    hashes_[at] = static_cast<std::int64_t>(std::hash<std::string_view>{}(ids[at]));
  }
  return add_keys(hashes_, ids.data(), codes);
}

GANGWAY_INLINE void id_dictionary::write_run(temp_file& runs) {
  const bool strings = !text_.empty();
  const auto unused_slots = std::ranges::remove(slots_, unused, &slot::code);
  const std::span used{slots_.begin(), unused_slots.begin()};
  // IDs such as URLs share a long prefix, so sort by the bytes after it.
  const std::string_view any = strings ? string_of(used.front()) : "";
  std::size_t shared = any.size();
  for (std::size_t at = 0; at < used.size() && shared > 0; ++at) {
    shared = std::ranges::mismatch(any.substr(0, shared), string_of(used[at])).in1 - any.begin();
  }
  for (slot& entry : used) entry.key = strings ? leading_bytes(string_of(entry).substr(shared)) : entry.key ^ sign_bit;
  std::ranges::sort(used, [&](const slot& left, const slot& right) {
    return left.key != right.key || !strings ? left.key < right.key : string_of(left) < string_of(right);
  });
  std::string block;
  for (const slot& entry : used) {
    const std::uint64_t big_endian = __builtin_bswap64(entry.key);
    const auto bytes = strings ? string_of(entry) : std::string_view{reinterpret_cast<const char*>(&big_endian), 8};
    const run_entry head{static_cast<std::uint32_t>(bytes.size()), entry.code};
    block.append(reinterpret_cast<const char*>(&head), sizeof head).append(bytes);
    if (block.size() < (64 << 10) && &entry != &used.back()) continue;
    runs.append(block);
    block.clear();
  }
  std::ranges::fill(slots_, slot{});
  size_ = 0;
  text_.clear();
}

}  // namespace gangway::detail
