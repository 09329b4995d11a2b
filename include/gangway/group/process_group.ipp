#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

GANGWAY_INLINE void process_group::set_call_timeout(duration timeout) {
  if (timeout < duration{}) detail::fail(errc::invalid_argument, "a call's timeout cannot be negative");
  self_->set_timeout(timeout);
}

GANGWAY_INLINE void process_group::revoke(const error& cause) {
  self_->driver().with_engine([&](detail::engine& engine) { engine.revoke(cause); });
}

GANGWAY_INLINE void process_group::revoke(const std::string& reason) {
  const int own = roster()[rank()].world_rank;
  revoke({errc::revoked, fmt::format("rank {} revoked the group: {}", own, reason), own});
}

GANGWAY_INLINE std::optional<error> process_group::failure() const {
  return self_->driver().inspect([](detail::engine& engine) { return engine.failure(); });
}

}  // namespace gangway

namespace gangway::detail {

GANGWAY_INLINE std::optional<int> reporter_of(const process_group& group) {
  return communicator_of(group).driver().with_engine(
      [](engine& ours) { return ours.revoked() ? std::optional{ours.revoked()->witness} : std::nullopt; });
}

}  // namespace gangway::detail
