#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <gangway/lookup/detail/table/table_slice.hpp>
#include <gangway/lookup/id_range.hpp>
#include <gangway/lookup/range_index.hpp>

namespace gangway::detail {

/// A range of global IDs that one member holds, starting at `offset` in its slice.
struct id_segment {
  id_range ids;
  int rank = 0;
  std::uint64_t offset = 0;
};

/// Every member's slice, by rank. Null for a slice that this member can reach only by message.
using slice_list = std::vector<std::shared_ptr<table_slice>>;

/// Maps each global ID to the slice that holds it and its offset there, and does local lookups. It is immutable.
class router {
 public:
  struct route {
    std::uint64_t to_offset;  ///< Added to an ID, modulo 2^64.
    std::size_t rank;
  };

  router() = default;

  /// `segments` must be contiguous from ID 0.
  router(std::span<const id_segment> segments, slice_list slices, simd kernel) : slices_{std::move(slices)} {
    std::vector<std::int64_t> ends;
    for (const auto& [ids, rank, offset] : segments) {
      if (ids.empty()) continue;
      ends.push_back(ids.end);
      const std::uint64_t to_offset = offset - static_cast<std::uint64_t>(ids.begin);
      routes_.push_back({to_offset, static_cast<std::size_t>(rank)});
      largest_offset_ = std::max(largest_offset_, offset + static_cast<std::uint64_t>(ids.size() - 1));
      if (const auto& slice = slices_[rank]) {
        owner_width_ = slice->layout().owner_width;
        origins_.push_back(reinterpret_cast<std::uintptr_t>(slice->owners()) + to_offset * owner_width_);
      }
    }
    index_ = range_index<std::int64_t>{ends, kernel};
    if (!ends.empty() && origins_.size() == ends.size()) index_origins(ends);
  }

  const range_index<std::int64_t>& index() const { return index_; }
  /// One route for each range of the index.
  std::span<const route> routes() const { return routes_; }
  const slice_list& slices() const { return slices_; }
  std::uint64_t largest_offset() const { return largest_offset_; }

  // The next two functions need every slice to be mapped. They throw if an ID does not exist.

  template <class Result>
  void read_partitions(std::span<const std::int64_t> ids, std::span<Result> partitions) const {
    with_width(owner_width_, [&]<class Owner>(Owner) {
      // The reads wait for memory, so finding each ID's slice in the same loop costs almost nothing.
      const auto locate = [this, ids, cells = std::span{cell_origins_}, shift = cell_bits_](std::size_t i) {
        const std::uint64_t cell = static_cast<std::uint64_t>(ids[i]) >> shift;
        std::uintptr_t origin = cell < cells.size() ? cells[cell] : 0;
        if (origin == 0) [[unlikely]]
          origin = search_origin(ids[i]);
        const auto* const owner = reinterpret_cast<const Owner*>(origin + ids[i] * sizeof(Owner));
        __builtin_prefetch(owner);
        return owner;
      };
      read_ahead(ids.size(), locate,
                 [partitions](std::size_t i, const Owner* owner) { partitions[i] = static_cast<Result>(*owner); });
    });
  }

  void read_shuffled_ids(std::span<const std::int64_t> ids, std::span<std::int64_t> shuffled) const {
    struct node {
      const table_slice* slice;
      std::size_t offset;
    };
    const table_slice::block_callback none;
    in_blocks(ids, shuffled, [&](auto block, const std::uint32_t* ranges, std::int64_t* results) {
      const auto locate = [&](std::size_t i) {
        const route& to = routes_[ranges[i]];
        const node found{slices_[to.rank].get(), block[i] + to.to_offset};
        found.slice->prefetch_shuffled_id(found.offset);
        return found;
      };
      read_ahead(block.size(), locate,
                 [&](std::size_t i, node found) { results[i] = found.slice->shuffled_id(found.offset, none); });
    });
  }

 private:
  void index_origins(std::span<const std::int64_t> ends) {
    const std::size_t most_cells = std::clamp<std::size_t>(256 * ends.size(), 512, 1 << 16);
    while (static_cast<std::uint64_t>(ends.back()) >> cell_bits_ > most_cells) ++cell_bits_;
    cell_origins_.resize(ends.back() >> cell_bits_);
    std::size_t range = 0;
    for (std::int64_t cell = 0; cell < std::ssize(cell_origins_); ++cell) {
      while (ends[range] <= cell << cell_bits_) ++range;
      if (ends[range] >= (cell + 1) << cell_bits_) cell_origins_[cell] = origins_[range];
    }
  }

  [[gnu::noinline]] std::uintptr_t search_origin(std::int64_t id) const { return origins_[index_.find(id)]; }

  /// Finds the ranges of one block of IDs at a time, so that both are still in the L1 cache when `read` gets them.
  template <class Result, class Read>
  void in_blocks(std::span<const std::int64_t> ids, std::span<Result> results, Read read) const {
    std::array<std::uint32_t, 1024> ranges;
    for (std::size_t first = 0; first < ids.size(); first += ranges.size()) {
      const auto block = ids.subspan(first, std::min(ranges.size(), ids.size() - first));
      index_.find(block, std::span{ranges}.first(block.size()));
      read(block, ranges.data(), results.data() + first);
    }
  }

  slice_list slices_;
  range_index<std::int64_t> index_;
  std::vector<route> routes_;
  /// For each range, the address that the owner of ID 0 would have if the range reached back that far.
  std::vector<std::uintptr_t> origins_;
  /// The same for each cell of 2^`cell_bits_` IDs that lies within one range, and 0 for the few that do not.
  std::vector<std::uintptr_t> cell_origins_;
  int cell_bits_ = 0;
  std::size_t owner_width_ = 1;
  std::uint64_t largest_offset_ = 0;
};

}  // namespace gangway::detail
