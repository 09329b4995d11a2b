#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <vector>

#include <gangway/core/detail/fifo.hpp>
#include <gangway/group/detail/p2p/frame.hpp>
#include <gangway/group/detail/shm/region_memory.hpp>

namespace gangway::detail {

struct operation;

/// Shared memory that all members of a group map when they are on one host. One collective at a time uses it, in phases
/// separated by barriers: each member writes its data, marks its arrival in its slot, and waits until all have arrived.
class shared_region {
 public:
  static constexpr int max_members = 256;
  static constexpr std::size_t max_payload_size = 1 << 10;
  static constexpr std::size_t staging_buffer_size = 256 << 10;
  /// A pipeline of three: one buffer is being filled, one reduced and one emptied.
  static constexpr std::size_t staging_buffer_count = 3;

  /// What a member publishes at one barrier. A short payload shares the cache line that the others poll. Each slot has
  /// its own page; otherwise the prefetcher of a core that reads one slot would take the next slot's lines from their
  /// writer.
  struct alignas(4096) slot {
    std::atomic<std::uint32_t> phase;
    std::uint32_t tag;
    call_signature signature;
    std::array<std::byte, max_payload_size> payload;
  };

  shared_region(std::vector<int> world_ranks, int me)
      : ranks_{std::move(world_ranks)}, size_{static_cast<int>(ranks_.size())}, me_{me} {}

  int size() const { return size_; }
  int world_rank(int member) const { return ranks_[member]; }

  /// Counts a call that could use the region, and returns whether it should. Mapping costs as much as hundreds of small
  /// calls save, so a group that makes only a few never maps it. The count is the same on all members.
  bool should_use(bool large) {
    calls_ = large ? calls_before_mapping : std::min(calls_ + 1, calls_before_mapping);
    return calls_ == calls_before_mapping && (is_mapped() || !mapping_attempted_);
  }

  std::size_t memory_size() const { return sizeof(member_area) * ranks_.size(); }
  bool mapping_attempted() const { return mapping_attempted_; }
  bool is_mapped() const { return areas_ != nullptr; }

  /// Lets later generations use this region's memory, and this one use theirs.
  void keep_in(std::shared_ptr<kept_region> kept) { kept_ = std::move(kept); }
  kept_region* kept() const { return kept_.get(); }

  /// Memory that is kept has room for replacements. Pages that nobody touches cost nothing.
  std::size_t size_to_create() const {
    return kept_ ? sizeof(member_area) * std::bit_ceil(ranks_.size()) : memory_size();
  }

  /// Erases what an earlier generation has left in this member's place.
  void clear_own_slots(const region_memory& memory) const {
    member_area& ours = reinterpret_cast<member_area*>(memory.data())[me_];
    for (slot& each : ours.slots) each.phase = 0;
    ours.is_asleep = false;
  }

  /// Takes the memory that all members have mapped, or null if any member could not.
  void set_memory(std::shared_ptr<region_memory> agreed) {
    memory_ = std::move(agreed);
    if (memory_) areas_ = reinterpret_cast<member_area*>(memory_->data());
    mapping_attempted_ = true;
    if (is_mapped()) next_slot_ = &slot_of(me_, phase_ + 1);
  }

  /// The collectives that have started and not finished. Only the first may use the region.
  fifo<operation*>& queue() { return queue_; }

  /// Arrives at the next barrier, and publishes `payload`.
  void arrive(const message_envelope& envelope, const_bytes payload) {
    slot& ours = *next_slot_;
    // Write the polled cache line last and all at once, because every poll by another core takes it away from this one.
    const auto watched = payload.first(std::min(payload.size(), cache_line - offsetof(slot, payload)));
    if (payload.size() > watched.size()) copy_bytes(payload.subspan(watched.size()), &ours.payload[watched.size()]);
    copy_bytes(watched, ours.payload.data());
    ours.tag = envelope.tag;
    ours.signature = envelope.signature;
    ours.phase.store(++phase_, std::memory_order_release);
    // The rest overlaps the transfer of that cache line.
    next_slot_ = &slot_of(me_, phase_ + 1);
    // A cache line that the others have read may have left this core, so read our own payload from a copy.
    copy_bytes(payload, own_payload_.data());
    payload_size_ = payload.size();
    arrived_ = 0;
  }

  /// Visits this member's neighbors in the tree along which sleepers are woken.
  template <class Visit>
  void for_neighbors(Visit visit) const {
    if (me_ > 0) visit((me_ - 1) / fan_out);
    for (int child = me_ * fan_out + 1; child < std::min((me_ + 1) * fan_out + 1, size_); ++child) visit(child);
  }

  /// Asks to be woken when the barrier is complete. Check that it is not, afterwards.
  void request_wake() { area_of(me_).is_asleep = true; }

  /// Returns whether `member` sleeps, and must be woken.
  bool take_wake_request(int member) {
    std::atomic<bool>& is_asleep = area_of(member).is_asleep;
    return is_asleep.load() && is_asleep.exchange(false);
  }

  bool has_arrived(int member) const { return slot_of(member, phase_).phase.load() == phase_; }

  /// Returns whether all members have arrived, giving up after `polls` failed polls. Passes each member's slot to
  /// `check` once.
  template <class Check>
  bool all_arrived(int polls, Check&& check) {
    const std::uint32_t phase = phase_;
    const std::size_t slot_size = offsetof(slot, payload) + payload_size_;
    for (; arrived_ < size(); ++arrived_) {
      if (arrived_ == me_) continue;
      const slot& theirs = slot_of(arrived_, phase);
      const auto* const lines = reinterpret_cast<const std::byte*>(&theirs);
      // Polling a second cache line too makes it arrive together with the first, rather than after it.
      const std::byte* const last_watched = slot_size <= 2 * cache_line ? lines + slot_size - 1 : lines;
      for (__builtin_prefetch(last_watched); theirs.phase.load() != phase; __builtin_prefetch(last_watched)) {
        if (--polls == 0) return false;
      }
      for (std::size_t line = cache_line; line < slot_size; line += cache_line) __builtin_prefetch(lines + line);
      check(arrived_, theirs);
    }
    // Nobody reads our other slot any more, and the next call is probably like this one, so prefetch it.
    for (std::size_t line = 0; line < slot_size; line += cache_line) {
      prefetch_for_writing(reinterpret_cast<const std::byte*>(next_slot_) + line);
    }
    return true;
  }

  /// The world ranks of the members that have not arrived.
  std::vector<int> absent() const {
    std::vector<int> found;
    for (int member = 0; is_mapped() && member < size(); ++member) {
      if (!has_arrived(member)) found.push_back(ranks_[member]);
    }
    return found;
  }

  /// The payload that `member` published at the last barrier. It is valid until this member arrives at the next.
  const_bytes payload_of(int member) const {
    return const_bytes{member == me_ ? own_payload_ : slot_of(member, phase_).payload}.first(payload_size_);
  }

  /// Reserves the numbers of a call's staging buffers. They follow those of the last call, which a slower member may
  /// still be reading.
  std::size_t reserve_buffers(std::size_t count) { return std::exchange(next_buffer_, next_buffer_ + count); }
  bytes staging_buffer(int member, std::size_t number) const {
    return area_of(member).buffers[number % staging_buffer_count];
  }

 private:
  static constexpr int calls_before_mapping = 8;
  static constexpr int fan_out = 4;

  struct member_area {
    /// Used alternately, because a member may be one barrier ahead of another, but never two.
    std::array<slot, 2> slots;
    alignas(2 * cache_line) std::atomic<bool> is_asleep;
    alignas(4096) std::array<std::array<std::byte, staging_buffer_size>, staging_buffer_count> buffers;
  };

  member_area& area_of(int member) const { return areas_[member]; }
  slot& slot_of(int member, std::uint32_t phase) const { return area_of(member).slots[phase % 2]; }

  std::vector<int> ranks_;
  int size_;
  int me_;
  int calls_ = 0;
  bool mapping_attempted_ = false;
  std::shared_ptr<kept_region> kept_;
  std::shared_ptr<region_memory> memory_;
  member_area* areas_ = nullptr;
  fifo<operation*> queue_;
  std::uint32_t phase_ = 0;
  slot* next_slot_ = nullptr;
  int arrived_ = 0;
  std::size_t payload_size_ = 0;
  std::size_t next_buffer_ = 0;
  std::array<std::byte, max_payload_size> own_payload_{};
};

}  // namespace gangway::detail
