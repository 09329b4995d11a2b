#pragma once

#include <algorithm>

#include <unistd.h>

#include <gangway/launch/detail/agent/process_census.hpp>

namespace gangway::detail::control {

// The mark is the distance of the soft limit from the hard one.
GANGWAY_INLINE scoped_worker_mark::scoped_worker_mark(worker_id worker) {
  ::getrlimit(RLIMIT_LOCKS, &before_);
  const rlimit marked{before_.rlim_max - worker, before_.rlim_max};
  ::setrlimit(RLIMIT_LOCKS, &marked);
}

GANGWAY_INLINE scoped_worker_mark::~scoped_worker_mark() { ::setrlimit(RLIMIT_LOCKS, &before_); }

GANGWAY_INLINE std::vector<process_info> process_census::members(worker_id worker) {
  if (table_.empty()) {
    table_ = inspect_all_processes();
    owners_.emplace();
    const pid_t agent = ::getpid();
    // /proc may hide a process, or be that of another PID namespace. The first process and its group are known anyway.
    for (const auto& [id, first] : firsts_) {
      if (is_own_child(first) && std::ranges::count(table_, first, &process_info::pid) == 0) {
        table_.push_back({.pid = first, .parent = agent, .group = first});
      }
    }
    for (const process_info& each : table_) {
      if (each.parent == agent) owners_->emplace(each.pid, owner_of(each.pid));
    }
  }
  return with_descendants(children_of(worker), table_);
}

GANGWAY_INLINE std::vector<pid_t> process_census::children_of(worker_id worker) {
  if (!owners_) {
    owners_.emplace();
    for (const pid_t child : own_children()) owners_->emplace(child, owner_of(child));
  }
  std::vector<pid_t> children;
  for (const auto& [child, owner] : *owners_) {
    if (owner == worker) children.push_back(child);
  }
  return children;
}

GANGWAY_INLINE worker_id process_census::owner_of(pid_t child) const {
  const pid_t group = ::getpgid(child);
  rlimit mark{};
  ::prlimit(child, RLIMIT_LOCKS, nullptr, &mark);
  // A process that has lost its mark and its group goes to the last worker that remains.
  worker_id owner = firsts_.size() == 1 ? firsts_.begin()->first : 0;
  for (const auto& [worker, first] : firsts_) {
    if (mark.rlim_max - mark.rlim_cur == worker) return worker;
    if (child == first || group == first) owner = worker;
  }
  return owner;
}

}  // namespace gangway::detail::control
