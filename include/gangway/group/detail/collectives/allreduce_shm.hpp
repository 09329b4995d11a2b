#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include <gangway/group/detail/collectives/shm_collectives.hpp>

namespace gangway::detail::collectives {

/// The members that pair off in recursive doubling: the largest power of two.
inline int doubling_core(const team& crew) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(crew.size())));
}

/// Reduces the notes of `count` members in the order of `allreduce_by_doubling`, so that the result is the same to the
/// bit before the commons is mapped and after. It lies in `room`, unless it is just one note.
inline const_bytes reduce_notes(const team& crew, int first, int count, bytes room) {
  const int lender = first + doubling_core(crew);
  if (count == 1 && lender >= crew.size()) return crew.place().note_of(first);
  std::array<std::byte, commons::longest_note> more_room;
  const int half = count / 2;
  copy_bytes(half == 0 ? crew.place().note_of(first) : reduce_notes(crew, first, half, room), room.data());
  crew.combine(room, half == 0 ? crew.place().note_of(lender)
                               : reduce_notes(crew, first + half, half, bytes{more_room}.first(room.size())));
  return room;
}

[[gnu::flatten]] inline task allreduce_by_notes(team crew, arguments given) {
  return swap_notes(crew, given.output, [data = given.output](const team& met) {
    if (met.size() > 2) return static_cast<void>(reduce_notes(met, 0, doubling_core(met), data));
    // The same for a pair, where `data` may hold the first note already.
    if (met.me() == 1) copy_bytes(met.place().note_of(0), data.data());
    met.combine(data, met.place().note_of(1));
  });
}

/// A tray's worth of a large allreduce, with a block for each member to reduce. A meeting comes between its steps.
///
/// Each block is reduced in place in the tray of the member after its owner. A cache line that is read and then written
/// changes cores once, so that takes half the time of answering in a tray of one's own.
class tray_load {
 public:
  tray_load(const team& crew, bytes data, std::size_t tray) : crew_{crew}, data_{cut_up(crew, data)}, tray_{tray} {}

  void hand_in() const {
    for (int owner = 0; owner < crew_.size(); ++owner) {
      if (owner != crew_.me()) copy_bytes(data_[owner], block_of(crew_.me(), owner).data());
    }
  }

  void reduce_own() const {
    const bytes own = data_[crew_.me()];
    const bytes result = result_of(crew_.me());
    for (int steps = 2; steps < crew_.size(); ++steps) {
      crew_.combine(result, block_of(crew_.after(crew_.me(), steps), crew_.me()));
    }
    crew_.combine_into_both(result, own);
  }

  void collect() const {
    for (int owner = 0; owner < crew_.size(); ++owner) {
      if (owner != crew_.me()) copy_bytes(result_of(owner), data_[owner].data());
    }
  }

 private:
  bytes block_of(int member, int owner) const {
    const bytes block = data_[owner];
    return crew_.place().tray_of(member, tray_).subspan(block.data() - data_.all.data(), block.size());
  }
  bytes result_of(int owner) const { return block_of(crew_.after(owner, 1), owner); }

  const team& crew_;
  blocks<std::byte> data_;
  std::size_t tray_;
};

/// Three loads are under way at once, each at another step, so that one meeting serves all three.
inline task allreduce_on_trays(team crew, arguments given) {
  const bytes data = given.output;
  // Short blocks keep all three loads in a core's own cache.
  constexpr std::size_t block_size = 32 << 10;
  const std::size_t load_limit = std::min(std::max(block_size, crew.element_size()) * crew.size(), commons::tray_size);
  const std::size_t load_size = load_limit / crew.element_size() * crew.element_size();
  const std::size_t loads = (data.size() + load_size - 1) / load_size;
  const std::size_t first_tray = crew.place().reserve_trays(loads);
  const auto load = [&](std::size_t index) {
    const bytes rest = data.subspan(index * load_size);
    return tray_load{crew, rest.first(std::min(rest.size(), load_size)), first_tray + index};
  };
  for (std::size_t round = 0; round <= loads; ++round) {
    if (round < loads) load(round).hand_in();
    if (round > 0) load(round - 1).reduce_own();
    // Other work gets its turn after about a full tray.
    co_await crew.meet(loads == 1 || (round + 1) % (commons::tray_size / load_limit) != 0);
    if (round > 0) load(round - 1).collect();
  }
  crew.leave_commons();
}

}  // namespace gangway::detail::collectives
