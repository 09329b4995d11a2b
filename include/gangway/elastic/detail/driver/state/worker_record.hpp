#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/driver/state/output_tail.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// A worker's lifecycle as the driver sees it, in order.
enum class worker_stage : std::uint8_t {
  queued,     ///< Has a slot, and waits for its agent or for the rest of its gang.
  starting,   ///< Its agent was told to start it. A program without the library stays in this stage.
  preparing,  ///< Has registered, but has not asked for a group yet.
  waiting,    ///< Has asked for a group.
  forming,    ///< Has its rank, and is connecting to the other members.
  running,    ///< Has joined its group.
  done,       ///< Has finished the elastic body, but will run it again if another member fails to.
  released,   ///< Runs the code after the elastic body.
  departing,  ///< Is out of the job. Its process may still exist, and keeps its slot until it exits.
};

inline constexpr std::array worker_stage_names{"queued",  "starting", "preparing", "waiting",  "forming",
                                               "running", "done",     "released",  "departing"};

/// Everything that the driver knows about one worker.
struct worker_record {
  worker_id id = 0;
  std::size_t role = 0;
  std::string host;
  std::optional<int> slot;  ///< Unset for an external worker, which no agent started.
  int rank = 0;             ///< In its latest roster, or else the rank that it is expected to get.
  int pid = 0;
  worker_stage stage = worker_stage::queued;  ///< Change it with `worker_table::set_stage`, which keeps the counters.

  connection_id connection = 0;        ///< Set from its registration until it departs.
  connection_id agent_connection = 0;  ///< Set while an agent is responsible for its process.
  clock::time_point scheduled_at;
  clock::time_point last_heard;
  bool paused = false;  ///< Stopped by a signal since `last_heard`. Matters only while it has no connection.

  std::uint64_t generation = 0;  ///< Nonzero while it is in its role's latest roster and has not been released.
  int peer_number = 0;           ///< In that roster's mesh.
  std::string listen_address;
  std::uint64_t commits = 0;
  clock::time_point last_progress;  ///< When it last reported a commit.
  bool is_up_to_date = false;       ///< It has joined a group, and has been in every roster since.
  bool has_joined = false;          ///< It has joined a group at some time.
  bool keeps_checkpoints = false;
  bool holds_shards = false;
  bool is_inherited = false;  ///< An earlier driver started it, and it has not registered with this one.
  std::vector<worker_device> devices;

  std::optional<worker_usage> usage;
  bool is_output_blocked = false;

  output_tail output;
  std::string recorded_error;  ///< From its `TORCHELASTIC_ERROR_FILE`.
  clock::time_point error_recorded_at;

  std::optional<clock::time_point> leave_by;  ///< Set while it is to leave at the next commit.
  bool slot_withdrawn = false;                ///< It leaves only because its slot is gone, and stays if that returns.
  int stop_signal = SIGTERM;                  ///< Asks it to exit, unless the whole job is stopped by another.
  bool no_replacement = false;                ///< It is not replaced when it departs.
  bool work_finished = false;                 ///< It was released, or finished without a group.

  // These are valid once it is departing.
  fate ending = fate::finished;
  clock::time_point departed_at;
  std::optional<wire_error> cause;  ///< For a lost worker, unset until its exit status arrives.
  std::optional<exit_status> status;
  std::optional<clock::time_point> kill_at;
  bool killed = false;
  const char* loss_reason = "died";
  bool said_goodbye = false;
  bool is_failed_start = false;  ///< It failed before it joined, in a job whose other workers go on.
  bool is_loss_reported = false;
  bool gone = false;  ///< No more messages from or about it are expected.

  std::string name() const {
    return pid == 0 ? fmt::format("rank {} (on {})", rank, host)
                    : fmt::format("rank {} (pid {} on {})", rank, pid, host);
  }
  bool failed_or_lost() const { return ending == fate::failed || ending == fate::lost; }
  bool was_stuck() const { return std::string_view{loss_reason} == "stuck"; }
};

/// Running totals for one role. With them, handling a message takes the same time in a job of any size.
struct role_counters {
  role config;
  std::array<int, worker_stage_names.size()> by_stage{};
  std::vector<worker_id> roster;         ///< By rank: the last generation that has formed, or is about to.
  std::set<worker_id> leavers;           ///< Workers that have a `leave_by` and are not departing yet.
  std::optional<wire_error> first_loss;  ///< The first unplanned departure from the roster, until it is handled.
  int finished_without_group = 0;        ///< Workers that exited successfully without joining a group.
  int not_replaced = 0;                  ///< Workers that are gone and will not be replaced.
  bool has_run = false;                  ///< All members of one of its groups have joined.
  bool finished = false;
  std::optional<wire_error> late_failure;  ///< The first failure of a worker after the role had finished.
  bool has_later_work = false;             ///< A member of the last generation has more to do once it is released.
  std::string pending_reason;              ///< Why the role's minimum cannot be placed.

  int count(worker_stage only) const { return count(only, only); }
  int count(worker_stage first, worker_stage last) const {
    int total = 0;
    for (auto at = static_cast<std::size_t>(first); at <= static_cast<std::size_t>(last); ++at) total += by_stage[at];
    return total;
  }
  int total() const { return count(worker_stage::queued, worker_stage::departing); }
};

}  // namespace gangway::detail::control
