#pragma once

#include <cstdio>
#include <memory>

#include <gangway/group/detail/progress/waiter.hpp>

namespace gangway::detail {

/// The connections and engine that a group shares with its subgroups. The member leaves the group when the last of them
/// is destroyed.
class group_session {
 public:
  group_session(endpoint_use use, const membership& self)
      : generation{self.generation}, waiter{std::make_shared<detail::waiter>(std::move(use), self)} {}
  group_session(const group_session&) = delete;
  group_session& operator=(const group_session&) = delete;
  ~group_session() {
    if (const auto mismatch = waiter->close()) std::fprintf(stderr, "gangway: %s\n", mismatch->what());
  }

  const std::uint64_t generation;
  /// Requests share ownership of the waiter, because they may outlive the session.
  const std::shared_ptr<detail::waiter> waiter;
  /// Greater than the context number of every subgroup that this member has been in.
  std::uint32_t next_context = 1;
};

}  // namespace gangway::detail
