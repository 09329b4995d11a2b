#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {

GANGWAY_INLINE process_group::process_group(std::unique_ptr<detail::communicator> formed)
    : communicator_{std::move(formed)},
      roster_{&communicator_->group().members},
      rank_{communicator_->group().everyone.me} {}

GANGWAY_INLINE process_group::process_group(process_group&&) noexcept = default;
GANGWAY_INLINE process_group& process_group::operator=(process_group&&) noexcept = default;
GANGWAY_INLINE process_group::~process_group() = default;

GANGWAY_INLINE std::uint64_t process_group::generation() const { return communicator_->generation(); }

GANGWAY_INLINE received process_group::submit(detail::call_plan&& plan, blocking mode) {
  return communicator_->run(std::move(plan), mode);
}

GANGWAY_INLINE request process_group::submit(detail::call_plan&& plan, nonblocking_t mode) {
  return communicator_->run(std::move(plan), mode);
}

GANGWAY_INLINE std::optional<received> process_group::try_probe(int from, int tag) {
  communicator_->waiter().poll();
  const received found =
      submit({{.kind = kind::probe}, detail::collectives::try_probe, {.rank = from}, {}, 0, tag}, blocking{});
  return found.from == anyone ? std::nullopt : std::optional{found};
}

GANGWAY_INLINE process_group process_group::split(int color, int key) {
  return process_group{communicator_->split(color, key)};
}

GANGWAY_INLINE void process_group::on_revoked(std::function<void(const error&)> callback) {
  communicator_->on_revoked(std::move(callback));
}

GANGWAY_INLINE void process_group::set_call_timeout(duration timeout) {
  if (timeout < duration{}) {
    detail::fail(errc::invalid_argument, "the call timeout cannot be negative, but is {} s",
                 detail::in_seconds(timeout));
  }
  communicator_->set_timeout(timeout);
}

GANGWAY_INLINE void process_group::revoke(const error& cause) {
  communicator_->waiter().with_engine([&](detail::engine& engine) { engine.revoke(cause); });
}

GANGWAY_INLINE void process_group::revoke(const std::string& reason) {
  const int own = roster()[rank()].world_rank;
  revoke({errc::revoked, fmt::format("rank {} revoked the group: {}", own, reason), own});
}

GANGWAY_INLINE void process_group::leave() {
  if (communicator_) communicator_->leave();
}

GANGWAY_INLINE std::optional<error> process_group::failure() const {
  return communicator_->waiter().inspect([](detail::engine& engine) { return engine.failure(); });
}

}  // namespace gangway
