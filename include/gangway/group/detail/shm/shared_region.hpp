#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include <gangway/core/detail/fifo.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/group/detail/p2p/frame.hpp>

namespace gangway::detail {

struct operation;

/// Memory that all members of one group map, when they lie on one host. One collective at a time works in it, as a
/// series of meetings: each member writes what it has to, shows that it has arrived, and waits until all have.
class commons {
 public:
  static constexpr int most_members = 256;
  static constexpr std::size_t longest_note = 1 << 10;
  static constexpr std::size_t tray_size = 256 << 10;
  /// One is being filled, one worked on and one emptied.
  static constexpr std::size_t tray_count = 3;

  /// What a member shows at one meeting. A short note shares the cache line that the others watch. Each has a
  /// page, or a processor that reads one would guess at the next, and take its lines from their writer.
  struct alignas(4096) card {
    std::atomic<std::uint32_t> meeting;
    std::uint32_t tag;
    call_signature call;
    std::array<std::byte, longest_note> note;
  };

  commons(std::vector<int> world_ranks, int me)
      : ranks_{std::move(world_ranks)}, size_{static_cast<int>(ranks_.size())}, me_{me} {}

  int size() const { return size_; }
  int world_rank(int member) const { return ranks_[member]; }

  /// Counts a call that could be made here, and says whether to. Mapping costs as much as hundreds of small calls
  /// save, so a group that makes only a few never does. The count is the same on all members.
  bool is_worth_it(bool large) {
    calls_ = large ? calls_before_mapping : std::min(calls_ + 1, calls_before_mapping);
    return calls_ == calls_before_mapping && (is_mapped() || !tried_);
  }

  std::size_t memory_size() const { return sizeof(desk) * ranks_.size(); }
  bool was_tried() const { return tried_; }
  bool is_mapped() const { return memory_.data() != nullptr; }

  /// Takes the memory that all members have mapped, or none if any could not.
  void move_into(shared_memory agreed) {
    memory_ = std::move(agreed);
    memory_.close_file();
    tried_ = true;
    if (is_mapped()) next_card_ = &card_of(me_, meeting_ + 1);
  }

  /// The collectives that have started and not finished. The first has its turn.
  fifo<operation*>& queue() { return queue_; }

  /// Goes to the next meeting.
  void arrive(const envelope& about, const_bytes note) {
    card& ours = *next_card_;
    // The watched line is written last and in one go, since every look at it takes it away.
    const auto watched = note.first(std::min(note.size(), cache_line - offsetof(card, note)));
    if (note.size() > watched.size()) copy_bytes(note.subspan(watched.size()), &ours.note[watched.size()]);
    copy_bytes(watched, ours.note.data());
    ours.tag = about.tag;
    ours.call = about.call;
    ours.meeting.store(++meeting_, std::memory_order_release);
    // The rest costs nothing, while the line is on its way.
    next_card_ = &card_of(me_, meeting_ + 1);
    // A line that the others have read may have left this core, so our own note is read from a copy.
    copy_bytes(note, own_note_.data());
    note_size_ = note.size();
    present_ = 0;
  }

  /// After `arrive`: whether somebody sleeps until this member comes, and must be woken.
  bool was_missed() {
    // This pairs with `ask_for_word`: either the sleeper sees our card, or we see that it sleeps.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    std::atomic<bool>& missed = desk_of(me_).missed;
    return missed.load(std::memory_order_relaxed) && missed.exchange(false);
  }

  /// Whether all have arrived, after at most `looks` looks in vain. Each one's card is shown to `check` once.
  template <class Check>
  bool all_present(int looks, Check&& check) {
    const std::uint32_t meeting = meeting_;
    const std::size_t card_size = offsetof(card, note) + note_size_;
    for (; present_ < size(); ++present_) {
      if (present_ == me_) continue;
      const card& theirs = card_of(present_, meeting);
      const auto* const lines = reinterpret_cast<const std::byte*>(&theirs);
      // A second line that is watched too comes along with the first, and not after it.
      const std::byte* const last_watched = card_size <= 2 * cache_line ? lines + card_size - 1 : lines;
      for (__builtin_prefetch(last_watched); theirs.meeting.load() != meeting; __builtin_prefetch(last_watched)) {
        if (--looks == 0) return false;
      }
      for (std::size_t line = cache_line; line < card_size; line += cache_line) __builtin_prefetch(lines + line);
      check(present_, theirs);
    }
    // Nobody reads our other card any more, and the next call is likely to be like this one.
    for (std::size_t line = 0; line < card_size; line += cache_line) {
      prefetch_for_writing(reinterpret_cast<const std::byte*>(next_card_) + line);
    }
    return true;
  }

  /// After `all_present` has said no.
  int first_absent() const { return present_; }

  /// Has that member send word when it arrives. False if it has already.
  bool ask_for_word(int member) {
    desk_of(member).missed = true;
    return !has_arrived(member);
  }

  /// By their world ranks.
  std::vector<int> absent() const {
    std::vector<int> found;
    for (int member = 0; is_mapped() && member < size(); ++member) {
      if (!has_arrived(member)) found.push_back(ranks_[member]);
    }
    return found;
  }

  /// What a member brought to the last meeting. It stays until this member goes to the next.
  const_bytes note_of(int member) const {
    return const_bytes{member == me_ ? own_note_ : card_of(member, meeting_).note}.first(note_size_);
  }

  /// Numbers a call's trays. They follow those of the last call, which a slower member may still be emptying.
  std::size_t reserve_trays(std::size_t count) { return std::exchange(next_tray_, next_tray_ + count); }
  bytes tray_of(int member, std::size_t number) const { return desk_of(member).trays[number % tray_count]; }

 private:
  static constexpr int calls_before_mapping = 8;

  struct desk {
    /// Used in turn, since a member may be one meeting ahead of another, but not two.
    std::array<card, 2> cards;
    alignas(2 * cache_line) std::atomic<bool> missed;
    alignas(4096) std::array<std::array<std::byte, tray_size>, tray_count> trays;
  };

  desk& desk_of(int member) const { return reinterpret_cast<desk*>(memory_.data())[member]; }
  card& card_of(int member, std::uint32_t meeting) const { return desk_of(member).cards[meeting % 2]; }
  bool has_arrived(int member) const { return card_of(member, meeting_).meeting.load() == meeting_; }

  std::vector<int> ranks_;
  int size_;
  int me_;
  int calls_ = 0;
  bool tried_ = false;
  shared_memory memory_;
  fifo<operation*> queue_;
  std::uint32_t meeting_ = 0;
  card* next_card_ = nullptr;
  int present_ = 0;
  std::size_t note_size_ = 0;
  std::size_t next_tray_ = 0;
  std::array<std::byte, longest_note> own_note_{};
};

}  // namespace gangway::detail
