#pragma once

#include <span>
#include <vector>

#include <gangway/group/detail/api/topology.hpp>
#include <gangway/group/detail/p2p/matcher.hpp>

namespace gangway::detail {

/// What a collective's algorithm works with: the members that take part, numbered from 0, and a way to reach them.
/// It posts sends and receives, and then waits for all of them with `co_await crew.settled()`.
class team {
 public:
  team(exchange& post, operation& call, const layout& group) : call_{&call}, circle_{&group.everyone} {
    call.post = &post;
    call.group = &group;
  }

  int me() const { return circle_->me; }
  int size() const { return static_cast<int>(circle_->ranks.size()); }
  const layout& group() const { return *call_->group; }
  const call_signature& call() const { return call_->about.call; }
  std::size_t element_size() const { return call().element_size; }

  team among(const circle& some) const {
    team fewer = *this;
    fewer.circle_ = &some;
    return fewer;
  }

  /// The member `steps` places after `from`, round the ring. At most one turn either way.
  int after(int from, int steps) const {
    const int place = from + steps;
    return place < 0 ? place + size() : place >= size() ? place - size() : place;
  }

  void send(int to, const_bytes message) const { call_->post->send(*call_, circle_->ranks[to], message); }
  void receive(int from, bytes into) const {
    call_->post->receive(*call_, from == anyone ? anyone : circle_->ranks[from], into);
  }
  void receive_combining(int from, bytes into) const { call_->post->receive(*call_, circle_->ranks[from], into, true); }

  auto settled() const {
    struct awaiter : std::suspend_always {
      operation* waiting;
      // The one that is always pending is the running body itself.
      bool await_ready() const noexcept { return waiting->pending == 1; }
      void await_suspend(std::coroutine_handle<> step) const noexcept { waiting->suspended = step; }
    };
    return awaiter{{}, call_};
  }

  /// Whether this call is to work in the group's commons. All members come to the same answer.
  bool prefers_commons(bool large) const {
    return group().place && call_->post->shares_memory() && place().is_worth_it(large);
  }
  commons& place() const { return *group().place; }

  /// Says whether it is this call's turn there, and the memory is mapped.
  bool enter_commons() const { return meetings::queue_up(*call_, place()) && place().is_mapped(); }
  void leave_commons() const { call_->post->in_memory().end_turn(*call_); }

  /// Waits until all have come this far. Unless the call is brief, other work gets its turn meanwhile.
  auto meet(bool brief) const {
    call_->post->in_memory().attend(*call_, {}, brief);
    return settled();
  }

  /// Goes to a call's only meeting. Once that is settled, this member can read all the notes.
  void show_note(const_bytes note) const { call_->post->in_memory().attend(*call_, note, true); }

  /// Cuts local work into slices, between which peers hear that this member is alive.
  template <class Work>
  void in_slices(std::size_t count, std::size_t slice, Work&& work) const {
    for (std::size_t done = 0; done < count; done += slice) {
      if (done > 0) call_->post->show_life();
      work(done, std::min(slice, count - done));
    }
  }

  void combine(bytes into, const_bytes from) const {
    if (from.size() <= shortest_slice) return call_->reduction.combine(into.data(), from);
    in_slices(from.size(), element_size() * elements_a_slice(), [&](std::size_t first, std::size_t size) {
      call_->reduction.combine(into.data() + first, from.subspan(first, size));
    });
  }

  /// As `combine`, but the result is left in both. It is for blocks that need no slicing.
  void combine_into_both(bytes first, bytes second) const { call_->reduction.combine_into_both(first.data(), second); }

  void copy(const_bytes from, bytes to) const {
    in_slices(from.size(), shortest_slice * 64,
              [&](std::size_t first, std::size_t size) { copy_bytes(from.subspan(first, size), to.data() + first); });
  }

  std::size_t elements_a_slice() const { return shortest_slice / element_size() + 1; }

  bytes scratch(std::size_t size) const { return call_->scratch.take(size); }
  bytes scratch_copy(const_bytes original) const {
    const bytes room = scratch(original.size());
    copy(original, room);
    return room;
  }
  std::span<std::size_t> scratch_counts(std::size_t count) const {
    return {reinterpret_cast<std::size_t*>(scratch(count * sizeof(std::size_t)).data()), count};
  }

  /// A call that one member cannot make would leave the others waiting, so this revokes the group.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> problem, Args&&... args) const {
    const int rank = circle_->ranks[me()];
    throw error{
        errc::invalid_argument,
        fmt::format("rank {}'s {}: {}", rank, describe(call()), fmt::format(problem, std::forward<Args>(args)...)),
        rank};
  }

 private:
  static constexpr std::size_t shortest_slice = 1 << 20;

  // No more than these two, so that it is passed in registers.
  operation* call_;
  const circle* circle_;
};

}  // namespace gangway::detail
