// Which waits prove a deadlock, and so end a job at the first timeout.

#include <optional>

#include <gangway/group/detail/failure/wait_cycle.hpp>

#include "support/catch.hpp"

namespace {

using gangway::detail::call_kind;

struct member_wait {
  std::optional<gangway::detail::blocked_call> blocked;
  std::vector<int> awaited;
};

member_wait blocked_in(call_kind kind, std::vector<int> awaited, std::uint32_t tag = 0) {
  return {gangway::detail::blocked_call{0, tag, kind}, std::move(awaited)};
}

bool is_deadlock(const std::vector<member_wait>& ranks) {
  return gangway::detail::leads_to_deadlock(0, [&](int rank) -> const member_wait& { return ranks.at(rank); });
}

TEST_CASE("calls that cannot serve each other are a deadlock, even if the reporter is outside the cycle") {
  using enum call_kind;
  CHECK(is_deadlock({blocked_in(send, {1}), blocked_in(send, {2}), blocked_in(send, {0})}));
  CHECK(is_deadlock({blocked_in(send, {1}, 1), blocked_in(receive, {0}, 2)}));
  CHECK(is_deadlock({blocked_in(barrier, {1}), blocked_in(barrier, {2}), blocked_in(receive, {0})}));
  CHECK(is_deadlock({blocked_in(barrier, {1, 2}), blocked_in(receive, {2}), blocked_in(receive, {1})}));
}

TEST_CASE("a sendrecv, a probe and any tag serve only the calls that they can match") {
  using enum call_kind;
  const auto exchanging = [](int peer, std::uint32_t out, std::uint32_t in) {
    return member_wait{gangway::detail::blocked_call{0, out, sendrecv, in}, {peer}};
  };
  const auto any_tag = static_cast<std::uint32_t>(gangway::any_tag);
  CHECK(is_deadlock({exchanging(1, 1, 2), exchanging(0, 1, 2)}));
  CHECK(is_deadlock({blocked_in(probe, {1}), blocked_in(receive, {0}, any_tag)}));
  CHECK_FALSE(is_deadlock({exchanging(1, 1, 2), exchanging(0, 2, 1)}));
  CHECK_FALSE(is_deadlock({exchanging(1, 1, 1), exchanging(0, 1, 1)}));
  CHECK_FALSE(is_deadlock({blocked_in(send, {1}, 7), blocked_in(receive, {0}, any_tag)}));
}

TEST_CASE("a slow transfer is no deadlock, nor is a wait that something else may end") {
  using enum call_kind;
  CHECK_FALSE(is_deadlock({blocked_in(send, {1}), blocked_in(receive, {0})}));
  CHECK_FALSE(is_deadlock({blocked_in(allreduce, {1}), blocked_in(allreduce, {2}), blocked_in(allreduce, {0})}));
  CHECK_FALSE(is_deadlock({blocked_in(barrier, {1}), blocked_in(send, {2}), blocked_in(receive, {1})}));
  CHECK_FALSE(is_deadlock({blocked_in(receive, {1}), blocked_in(receive, {})}));
  CHECK_FALSE(is_deadlock({blocked_in(receive, {1}), {std::nullopt, {0}}}));
}

}  // namespace
