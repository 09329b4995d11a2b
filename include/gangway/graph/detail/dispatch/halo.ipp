#pragma once

#include <algorithm>
#include <bit>

#include <gangway/graph/detail/dispatch/halo.hpp>

namespace gangway::detail {

/// Sets a bit for each of a partition's sources whose key is in the window that begins at `first_key`.
inline void mark_sources(const dispatch_plan& plan, std::uint32_t partition, std::uint64_t first_key,
                         std::span<std::uint64_t> bits) {
  std::ranges::fill(bits, 0);
  const auto mark = [bits, first_key](std::int64_t /*first_row*/, std::span<const std::uint64_t> keys) {
    const std::uint64_t window_keys = 64 * bits.size();
    std::uint64_t* const words = bits.data();
    for (const std::uint64_t key : keys) {
      if (const std::uint64_t at = key - first_key; at < window_keys) words[at / 64] |= std::uint64_t{1} << at % 64;
    }
  };
  integer_reader{plan.sources(partition)}.for_each_block(0, plan.edges.count(partition), mark);
}

GANGWAY_INLINE std::vector<std::int64_t> find_halo(const dispatch_plan& plan, std::uint32_t partition) {
  std::vector<std::int64_t> counts(plan.keys.types());
  if (plan.edges.count(partition) == 0) return counts;
  const file_array halo = plan.halo_keys(partition);
  create_scratch(halo, std::min(plan.edges.count(partition), plan.keys.total()));
  integer_writer integers;
  std::vector<std::uint64_t> found;
  std::int64_t written = 0;
  const auto flush = [&] {
    integers.write(halo, written, found.size(), [&](std::size_t at) { return found[at]; });
    written += std::ssize(found);
    found.clear();
  };

  const std::uint64_t all_words = plan.keys.total() / 64 + 1;
  large_buffer<std::uint64_t> window;
  id_ranges::place place{};
  std::int64_t place_end = 0;
  for (std::uint64_t first_word = 0; first_word < all_words;) {
    const auto bits = window.first(std::min(all_words - first_word, plan.memory_bytes / 2 / sizeof(std::uint64_t)));
    mark_sources(plan, partition, 64 * first_word, bits);
    for (std::uint64_t word : bits) {
      for (; word != 0; word &= word - 1) {
        const auto key = static_cast<std::int64_t>(64 * first_word) + std::countr_zero(word);
        if (key >= place_end) {
          place = plan.keys.place_of(key);
          place_end = plan.keys.end(place.type, place.partition);
        }
        if (place.partition == partition) continue;
        ++counts[place.type];
        found.push_back(key);
      }
      if (found.size() >= 1 << 15) flush();
      ++first_word;
    }
  }
  flush();
  return counts;
}

GANGWAY_INLINE void for_each_halo_run(const dispatch_plan& plan, std::uint32_t partition, std::int64_t halo_size,
                                      const halo_visitor& visit) {
  if (halo_size == 0) return;
  const auto split = [&](std::int64_t position, std::span<std::uint64_t> keys) {
    // Runs of the same type are joined, since with many partitions each is short.
    std::size_t begin = 0, run_type = 0;
    for (std::size_t at = 0; at < keys.size();) {
      const auto [type, owner] = plan.keys.place_of(static_cast<std::int64_t>(keys[at]));
      if (at > 0 && type != run_type) {
        visit(run_type, position + static_cast<std::int64_t>(begin), keys.subspan(begin, at - begin));
        begin = at;
      }
      run_type = type;
      const std::uint64_t end = plan.keys.end(type, owner);
      const std::int64_t shift = plan.nodes.first(type, owner) - plan.keys.first(type, owner);
      for (; at < keys.size() && keys[at] < end; ++at) keys[at] += shift;
    }
    visit(run_type, position + static_cast<std::int64_t>(begin), keys.subspan(begin));
  };
  integer_reader{plan.halo_keys(partition)}.for_each_block(0, halo_size, split);
}

/// `std::popcount` is a call unless the compiler may assume the instruction.
inline std::uint32_t count_low_24_bits(std::uint32_t bits) {
  bits -= (bits >> 1) & 0x555555U;
  bits = (bits & 0x333333U) + ((bits >> 2) & 0x333333U);
  bits = (bits + (bits >> 4)) & 0x0F0F0FU;
  return (bits + (bits >> 8) + (bits >> 16)) & 0xFFU;
}

GANGWAY_INLINE bool local_numbering::fits() const {
  return entries() * sizeof(std::uint64_t) <= plan_.memory_bytes / 4;
}

GANGWAY_INLINE void local_numbering::translate(std::uint32_t partition, std::size_t type, bases added,
                                               std::span<std::uint64_t> keys) {
  if (!table_ || partition_ != partition) {
    partition_ = partition;
    table_.emplace(entries(), plan_.memory_bytes / 4,
                   [this](std::uint64_t first, std::span<std::uint64_t> window) { load(first, window); });
  }
  const std::uint64_t first_owned = plan_.keys.first(type, partition);
  const std::uint64_t owned = plan_.keys.count(type, partition);
  const std::size_t block_keys = fits() ? 1 << 11 : keys.size();
  for (std::size_t done = 0; done < keys.size(); done += block_keys) {
    const auto block = keys.subspan(done, std::min(block_keys, keys.size() - done));
    const auto found = found_.first(block.size());
    for (std::size_t at = 0; at < block.size(); ++at) found[at] = block[at] / keys_per_entry;
    table_->look_up(found);
    for (std::size_t at = 0; at < block.size(); ++at) {
      const std::uint32_t below = static_cast<std::uint32_t>(found[at]) & ((1U << block[at] % keys_per_entry) - 1);
      const std::uint64_t in_halo = added.halo + (found[at] >> keys_per_entry) + count_low_24_bits(below);
      const std::uint64_t index = block[at] - first_owned;
      // A mask, because a branch would be unpredictable.
      const std::uint64_t is_owned = -std::uint64_t{index < owned};
      block[at] = ((added.owned + index) & is_owned) | (in_halo & ~is_owned);
    }
  }
}

GANGWAY_INLINE void local_numbering::load(std::uint64_t first, std::span<std::uint64_t> window) const {
  std::ranges::fill(window, 0);
  const integer_reader halo{plan_.halo_keys(partition_)};
  const std::int64_t size = plan_.halos.count(partition_);
  const auto mark = [&](std::uint64_t position, std::span<const std::uint64_t> keys) {
    for (const std::uint64_t key : keys) {
      std::uint64_t& entry = window[key / keys_per_entry - first];
      entry = (entry == 0 ? position << keys_per_entry : entry) | std::uint64_t{1} << key % keys_per_entry;
      ++position;
    }
  };
  halo.for_each_block(halo.lower_bound(size, first * keys_per_entry),
                      halo.lower_bound(size, (first + window.size()) * keys_per_entry), mark);
}

}  // namespace gangway::detail
