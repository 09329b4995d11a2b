#pragma once

#include <algorithm>
#include <csignal>
#include <utility>

#include <gangway/launch/detail/agent/tree_signals.hpp>
#include <gangway/launch/detail/agent/worker_tree.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE void worker_tree::signal(const signal_worker& order, process_census& census) {
  switch (order.purpose) {
    case signal_purpose::forward:
      return forward(order.signal, census);
    case signal_purpose::stop:
      return ask_to_stop(order.signal, census);
    case signal_purpose::evict:
      return evict(census);
    case signal_purpose::abandon:
      is_abandoned_ = true;
      watch_.abandon();
      if (watch_.is_held()) forward(SIGCONT, census);
      suspended_at_.reset();
      kill_by(deadline{grace_period_}.when());
      return tick(census, false);
  }
}

GANGWAY_INLINE void worker_tree::on_first_exited() {
  first_has_exited_ = true;
  finishing_since_ = clock::now();
}

GANGWAY_INLINE void worker_tree::tick(process_census& census, bool output_is_blocked) {
  if (suspended_at_) return;
  const auto now = clock::now();
  if (is_abandoned_ && !watch_.is_held()) kill_by(now);
  if (kill_at_ && now >= *kill_at_) {
    signal_tree(census.members(id_), first_, SIGKILL);
  } else if (finishing_since_) {
    std::erase_if(stopping_, [](pid_t pid) { return ::kill(pid, 0) != 0; });
    if (!stopping_.empty() || output_is_blocked) finishing_since_ = now;
    if (now - *finishing_since_ > std::min(time_to_finish, grace_period_)) ask_to_stop(SIGTERM, census);
  }
}

GANGWAY_INLINE bool worker_tree::is_gone(process_census& census) const {
  if (!first_has_exited_) return false;
  return !census.has_members(id_) || (kill_at_ && !suspended_at_ && clock::now() - *kill_at_ > time_to_die);
}

GANGWAY_INLINE void worker_tree::forward(int signal, process_census& census) {
  signal_tree(census.members(id_), first_, signal);
  const auto now = clock::now();
  if (signal == SIGKILL) kill_by(now);
  if (signal == SIGSTOP && !suspended_at_) suspended_at_ = now;
  if ((signal == SIGCONT || signal == SIGKILL) && suspended_at_) {
    if (kill_at_ && signal == SIGCONT) *kill_at_ += now - *suspended_at_;
    if (finishing_since_) finishing_since_ = now;
    suspended_at_.reset();
  }
}

GANGWAY_INLINE void worker_tree::ask_to_stop(int signal, process_census& census) {
  const auto members = census.members(id_);
  for (const process_info& each : signal_tree(members, first_, signal)) {
    if (!each.ignores(signal)) stopping_.push_back(each.pid);
  }
  for (const process_info& each : members) {
    if (each.state == 'T') signal_process(each, SIGCONT);
  }
  if (finishing_since_) finishing_since_ = clock::now();
  kill_by(deadline{grace_period_}.when());
}

GANGWAY_INLINE void worker_tree::evict(process_census& census) {
  if (first_has_exited_) return;
  if (!finishing_since_) finishing_since_ = clock::now();
  const pid_t holder = watch_.holder_pid();
  if (holder == 0 || holder == first_) {
    ::kill(first_, SIGKILL);
    return;
  }
  // The program runs under a wrapper, which may have reaped it, and may have work to do after it.
  for (const process_info& each : census.members(id_)) {
    if (each.pid == holder) signal_process(each, SIGKILL);
  }
}

GANGWAY_INLINE void worker_tree::kill_by(clock::time_point when) { kill_at_ = std::min(kill_at_.value_or(when), when); }

}  // namespace gangway::detail::control
