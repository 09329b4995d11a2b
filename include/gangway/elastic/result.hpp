#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/command.hpp>
#include <gangway/core/deadline.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

/// How a worker ended.
enum class fate : std::uint8_t {
  finished,   ///< It completed its work.
  left,       ///< It asked to leave, was preempted, or its host was withdrawn.
  dismissed,  ///< The job ended, restarted or did not need it.
  failed,     ///< Its own program threw, crashed or exited with an error.
  lost,       ///< It was killed, froze, hung or became unreachable.
};

struct worker_result {
  std::string role;
  int rank = 0;  ///< Its last rank.
  std::string host;
  int pid = 0;
  fate ending = fate::finished;
  std::optional<exit_status> status;  ///< Set if an agent saw the process exit.
  std::string cause;                  ///< Why it failed or was lost.
};

/// A generation whose group formed. The next generation of its role began at `began + worked + time_lost`.
struct generation_result {
  std::string role;
  std::uint64_t number = 0;
  int size = 0;
  std::uint64_t first_commit = 0;  ///< The commit that it started from.
  duration began{};                ///< Since the job's start.
  duration worked{};               ///< Until its last commit, or the job's end.
  duration time_lost{};            ///< After that: work rolled back, failure detection and regrouping.
  std::string cause;               ///< Why it was revoked. Empty if it ended at a commit or with the job.
};

/// The outcome of a job. `summary` in <gangway/elastic/summary.hpp> formats it for people.
struct job_result {
  std::optional<error> failure;  ///< Empty if the job succeeded. The text starts with a worker's own error, if any.
  std::string output;            ///< What each role's final generation published.
  int resets = 0;                ///< Regroupings, as the reset limit counts them.
  std::vector<worker_result> workers;  ///< In order of exit. Only the last 1,000 that ended mid-job are kept.
  std::int64_t earlier_workers = 0;    ///< The number of workers omitted from `workers`.
  bool was_driver = true;              ///< If false, another process was the driver and only `failure` is set.

  std::vector<generation_result> generations;  ///< The last 1,000, in order.
  std::int64_t earlier_generations = 0;        ///< The number of generations omitted from `generations`.
  duration elapsed{};
  duration time_lost{};  ///< The total over all generations, for the role that lost the most.

  /// Under etcd and Kubernetes: until its last copy is destroyed, another host would get this result if this one died.
  std::shared_ptr<void> lease;
};

}  // namespace gangway
