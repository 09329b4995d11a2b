#pragma once

#include <span>
#include <vector>

#include <gangway/group/detail/api/topology.hpp>
#include <gangway/group/detail/p2p/matcher.hpp>

namespace gangway::detail {

/// What a collective's algorithm works with: the members that take part, numbered from 0, and the means to reach them.
/// An algorithm posts sends and receives, and then waits for them with `co_await ctx.wait_all()`.
class collective_context {
 public:
  collective_context(matcher& messages, operation& call, const topology& group)
      : call_{&call}, members_{&group.everyone} {
    call.messages = &messages;
    call.group = &group;
  }

  int me() const { return members_->me; }
  int size() const { return static_cast<int>(members_->ranks.size()); }
  const topology& group() const { return *call_->group; }
  const call_signature& signature() const { return call_->envelope.signature; }
  std::size_t element_size() const { return signature().element_size; }

  collective_context restricted_to(const rank_set& members) const {
    collective_context subset = *this;
    subset.members_ = &members;
    return subset;
  }

  /// The member `steps` places after `from`, wrapping around. `steps` must be between -size() and size().
  int after(int from, int steps) const {
    const int index = from + steps;
    return index < 0 ? index + size() : index >= size() ? index - size() : index;
  }

  void send(int to, const_bytes message) const { call_->messages->send(*call_, members_->ranks[to], message); }
  void receive(int from, bytes into) const { call_->messages->receive(*call_, world_rank(from), into); }
  void probe(int from) const { call_->messages->probe(*call_, world_rank(from)); }
  void try_probe(int from) const { call_->messages->try_probe(*call_, world_rank(from)); }
  void receive_nothing() const { call_->result = {nobody, 0, any_tag}; }
  void receive_combining(int from, bytes into) const {
    call_->messages->receive(*call_, members_->ranks[from], into, true);
  }

  auto wait_all() const {
    struct awaiter : std::suspend_always {
      operation* waiting;
      // The running body always counts as one pending item.
      bool await_ready() const noexcept { return waiting->pending == 1; }
      void await_suspend(std::coroutine_handle<> step) const noexcept { waiting->suspended = step; }
    };
    return awaiter{{}, call_};
  }

  /// Whether this call should use the group's shared region. All members reach the same answer.
  bool prefers_shm(bool large) const {
    return group().region && call_->messages->shares_memory() && region().should_use(large);
  }
  shared_region& region() const { return *group().region; }

  /// Queues this call for the shared region. Returns whether it is its turn and the memory is mapped.
  bool enter_shm() const { return shared_barrier::begin_turn(*call_, region()) && region().is_mapped(); }
  void leave_shm() const { call_->messages->barrier().end_turn(*call_); }

  /// A barrier in the shared region. Unless `brief` is set, the engine does other work before this call continues.
  auto barrier(bool brief) const {
    call_->messages->barrier().arrive_and_wait(*call_, {}, brief);
    return wait_all();
  }

  /// Arrives at a call's only barrier. After `wait_all`, this member can read all payloads.
  void publish_payload(const_bytes payload) const { call_->messages->barrier().arrive_and_wait(*call_, payload, true); }

  /// Does long local work in slices, and sends heartbeats between them.
  template <class Work>
  void in_slices(std::size_t count, std::size_t slice, Work&& work) const {
    for (std::size_t done = 0; done < count; done += slice) {
      if (done > 0) call_->messages->send_heartbeats();
      work(done, std::min(slice, count - done));
    }
  }

  void combine(bytes into, const_bytes from) const {
    if (from.size() <= slice_size) return call_->reduction.combine(into.data(), from);
    in_slices(from.size(), element_size() * elements_per_slice(), [&](std::size_t first, std::size_t size) {
      call_->reduction.combine(into.data() + first, from.subspan(first, size));
    });
  }

  /// Like `combine`, but stores the result in both buffers. Only for blocks that are too short to need slices.
  void combine_into_both(bytes first, bytes second) const { call_->reduction.combine_into_both(first.data(), second); }

  void copy(const_bytes from, bytes to) const {
    in_slices(from.size(), slice_size * 64,
              [&](std::size_t first, std::size_t size) { copy_bytes(from.subspan(first, size), to.data() + first); });
  }

  std::size_t elements_per_slice() const { return slice_size / element_size() + 1; }

  bytes scratch(std::size_t size) const { return call_->scratch.take(size); }
  bytes scratch_copy(const_bytes original) const {
    const bytes room = scratch(original.size());
    copy(original, room);
    return room;
  }
  std::span<std::size_t> scratch_counts(std::size_t count) const {
    return {reinterpret_cast<std::size_t*>(scratch(count * sizeof(std::size_t)).data()), count};
  }

  /// Throws for invalid arguments, which revokes the group: otherwise the other members would keep waiting.
  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> problem, Args&&... values) const {
    const int rank = world_rank(me());
    throw error{errc::invalid_argument,
                fmt::format("rank {}'s {}: {}", rank, describe(signature()),
                            fmt::format(problem, std::forward<Args>(values)...)),
                rank};
  }

 private:
  static constexpr std::size_t slice_size = 1 << 20;

  int world_rank(int member) const { return member == anyone ? anyone : members_->ranks[member]; }

  // Keep to two pointers, so that a context is passed in registers.
  operation* call_;
  const rank_set* members_;
};

}  // namespace gangway::detail
