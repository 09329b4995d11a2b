#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <sys/resource.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/process_table.hpp>
#include <gangway/elastic/detail/protocol/ids.hpp>

namespace gangway::detail::control {

/// Marks the processes that are started during its life, and all their descendants, as those of one worker.
///
/// A process that has lost its parent and left its process group has no other link to its worker. The mark is the soft
/// `RLIMIT_LOCKS`, which Linux inherits but does not enforce. Unlike a variable, it survives `env -i`; unlike a cgroup,
/// it needs no privilege.
class scoped_worker_mark {
 public:
  explicit scoped_worker_mark(worker_id worker);
  scoped_worker_mark(const scoped_worker_mark&) = delete;
  scoped_worker_mark& operator=(const scoped_worker_mark&) = delete;
  ~scoped_worker_mark();

 private:
  rlimit before_{};
};

/// Which processes belong to which worker, at one moment. The agent is a subreaper, so each process is a child of the
/// agent or descends from one. It reads /proc only when asked, and at most once.
class process_census {
 public:
  /// `first_processes` has the process that the agent started for each worker, whether or not it still exists.
  explicit process_census(std::map<worker_id, pid_t> first_processes) : firsts_{std::move(first_processes)} {}

  bool has_members(worker_id worker) { return !children_of(worker).empty(); }

  /// A parent comes before its children.
  std::vector<process_info> members(worker_id worker);

 private:
  std::vector<pid_t> children_of(worker_id worker);
  worker_id owner_of(pid_t child) const;

  std::map<worker_id, pid_t> firsts_;
  std::optional<std::map<pid_t, worker_id>> owners_;  ///< Of the agent's children.
  std::vector<process_info> table_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/process_census.ipp>
#endif
