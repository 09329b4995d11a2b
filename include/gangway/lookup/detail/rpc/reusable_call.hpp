#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/detail/api/typed_call.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// Like a `request`, but it makes one call after another in the same memory. Its owner sees to it that a call is done
/// before the next is made or this is destroyed.
/// Nothing here wakes the background thread: the owner waits, or hands over to it.
class reusable_call {
 public:
  explicit reusable_call(const process_group& group) : group_{communicator_of(group)} { call_.emplace().done = true; }

  void send(int to, std::span<const std::byte> message, int tag);
  void receive(int from, std::span<std::byte> room, int tag);
  void barrier() { start({{.kind = call_kind::barrier}, collectives::barrier}); }

  bool done() const { return call_->done.load(std::memory_order_acquire); }

  /// Says whether it is done by the deadline.
  bool wait(deadline until);

  /// Empty once this is done or the deadline has passed.
  template <class Wanted>
  std::function<void()> wait_for_callback(deadline until, Wanted wanted) {
    return done() || until.passed() ? nullptr : group_.driver().wait_for_callback(*call_, until.when(), wanted);
  }

  // Once it is done:
  const std::optional<error>& failure() const { return call_->failure; }
  const received& result() const { return call_->result; }

  /// Has the background thread run `callback` once this is done, even if it is already.
  void then(std::function<void()> callback) { group_.driver().call_back_quietly(*call_, std::move(callback)); }

  /// Takes back a receive that no message has matched.
  void cancel();

 private:
  using bytes_call = typed_call<std::byte>;

  int me() const { return group_.group().everyone.me; }

  void start(call_plan plan);

  const communicator& group_;
  std::optional<operation> call_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/reusable_call.ipp>
#endif
