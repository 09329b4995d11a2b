#pragma once

#include <array>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/detail/api/elastic_access.hpp>

namespace gangway::detail {

GANGWAY_INLINE void vote_on_commit(const process_group& group, std::span<std::uint64_t> votes) {
  typed_call<std::uint64_t> voting{call_kind::commit, collectives::allreduce};
  private_access::inner(group).run(voting.in_place(votes).reducing(max).plan(), blocking_mode{});
}

GANGWAY_INLINE void confirm_commit(const process_group& group) {
  // On one host an allreduce takes one step in shared memory, where a barrier would take several messages.
  std::array<std::uint64_t, 1> nothing{};
  vote_on_commit(group, nothing);
}

GANGWAY_INLINE void begin_roster_change(const process_group& group) {
  const communicator& inner = private_access::inner(group);
  inner.waiter().begin_roster_change(inner.group().context);
}

GANGWAY_INLINE void mark_returned(const process_group& group) {
  private_access::inner(group).waiter().with_engine([](engine& ours) { ours.pending().mark_returned(); });
}

GANGWAY_INLINE void count_failed_calls(const process_group& group) {
  private_access::inner(group).waiter().count_failed_calls();
}

GANGWAY_INLINE std::uint64_t failed_calls(const process_group& group) {
  return private_access::inner(group).waiter().failed_calls();
}

GANGWAY_INLINE void retire(const process_group& group) {
  const error stale{errc::invalid_argument,
                    fmt::format("this subgroup is from generation {}, which has ended; call split, or make whatever "
                                "uses the group, each time that worker.elastic enters its body",
                                group.generation())};
  waiter& shared = private_access::inner(group).waiter();
  const auto mismatch = shared.close(false);
  shared.with_engine([&](engine& ended) { ended.replace_failure(stale); });
  if (mismatch) throw error{*mismatch};
}

GANGWAY_INLINE void leave_if_last(process_group& group) { private_access::inner(group).leave_if_last(); }

}  // namespace gangway::detail
