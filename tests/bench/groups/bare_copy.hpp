#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <thread>

#include <gangway/core/detail/copy.hpp>

#include "bench/groups/library.hpp"

namespace support {

/// What the machine takes to move the bytes of an allreduce through shared memory, with no sums, no checks, no lock and
/// no deadline. All ranks read a few bytes whole. Of more, each takes its block from the others, and hands it back.
class bare_copy final : public library {
 public:
  static constexpr std::size_t longest_block = 32 << 10;
  static constexpr std::size_t most_ranks = 8;

  struct alignas(4096) card {
    std::atomic<unsigned> meeting;
    std::array<std::byte, 1024> note;
  };
  struct desk {
    std::array<card, 2> cards;
    std::array<std::array<std::byte, longest_block * most_ranks>, 3> trays;
  };

  /// `shared` has a desk of zeroes for each rank. Ranks that share cores yield while they wait.
  bare_copy(std::span<desk> shared, std::size_t rank, bool yields) : desks_{shared}, rank_{rank}, yields_{yields} {}

  void barrier() override { swap({}); }

  void repeat(call /*made*/, int times, floats /*outgoing*/, floats incoming) override {
    const bytes data = std::as_writable_bytes(incoming);
    for (; times > 0; --times) data.size() <= sizeof(card::note) ? swap(data) : pass_blocks(data);
  }

 private:
  using bytes = std::span<std::byte>;

  static void copy(bytes from, bytes to) { gangway::detail::copy_bytes(from, to.data()); }

  template <class Visit>
  void for_others(Visit visit) const {
    for (std::size_t other = 0; other < desks_.size(); ++other) {
      if (other != rank_) visit(other);
    }
  }

  void swap(bytes data) {
    auto& ours = desks_[rank_].cards;
    card& shown = ours[++meeting_ % 2];
    copy(data, shown.note);
    shown.meeting.store(meeting_, std::memory_order_release);
    for_others([&](std::size_t other) {
      card& seen = desks_[other].cards[meeting_ % 2];
      while (seen.meeting.load(std::memory_order_acquire) != meeting_) {
        if (yields_) std::this_thread::yield();
      }
      copy(bytes{seen.note}.first(data.size()), data);
    });
    for (std::size_t line = 0; line < offsetof(card, note) + data.size(); line += gangway::detail::cache_line) {
      gangway::detail::prefetch_for_writing(reinterpret_cast<std::byte*>(&ours[(meeting_ + 1) % 2]) + line);
    }
  }

  void pass_blocks(bytes data) {
    const std::size_t ranks = desks_.size();
    const std::size_t size = std::min(data.size() / ranks, longest_block);
    const std::size_t loads = data.size() / ranks / size;
    const auto block = [&](std::size_t load, std::size_t owner) {
      return data.subspan((load * ranks + owner) * size, size);
    };
    const auto on_tray = [&](std::size_t at, std::size_t load, std::size_t owner) {
      return bytes{desks_[at].trays[(next_tray_ + load) % 3]}.subspan(owner * size, size);
    };
    const auto result = [&](std::size_t load, std::size_t owner) { return on_tray((owner + 1) % ranks, load, owner); };
    for (std::size_t round = 0; round <= loads; ++round) {
      if (round < loads)
        for_others([&](std::size_t owner) { copy(block(round, owner), on_tray(rank_, round, owner)); });
      if (round > 0) {
        for_others([&](std::size_t other) { copy(on_tray(other, round - 1, rank_), block(round - 1, rank_)); });
        copy(block(round - 1, rank_), result(round - 1, rank_));
      }
      barrier();
      if (round > 0) for_others([&](std::size_t owner) { copy(result(round - 1, owner), block(round - 1, owner)); });
    }
    next_tray_ += loads;
  }

  std::span<desk> desks_;
  std::size_t rank_;
  bool yields_;
  unsigned meeting_ = 0;
  std::size_t next_tray_ = 0;
};

}  // namespace support
