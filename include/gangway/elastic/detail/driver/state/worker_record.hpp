#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Where a worker stands in the driver's eyes, in the order in which it gets there.
enum class stage : std::uint8_t {
  queued,     ///< Has a slot, and waits for its agent or the rest of its gang.
  starting,   ///< Its agent has the order. A program without the library stays here.
  preparing,  ///< Has said hello, and not yet asked for a group.
  waiting,    ///< Has asked for a group.
  forming,    ///< Has its rank.
  running,    ///< Has joined.
  done,       ///< Has finished the body, which it enters again if another member cannot.
  released,   ///< Runs what follows the body.
  departing,  ///< Is out of the job. Its process may remain, and keeps its slot.
};

inline constexpr std::array stage_names{"queued",  "starting", "preparing", "waiting",  "forming",
                                        "running", "done",     "released",  "departing"};

struct worker_record {
  worker_id id = 0;
  std::size_t role = 0;
  std::string host;
  std::optional<int> slot;  ///< None for a guest.
  int rank = 0;             ///< In its latest roster, or else the one that it expects.
  int pid = 0;
  stage at = stage::queued;  ///< Changed only by `registry::advance`, which counts.

  connection_id link = 0;        ///< Its own, from its hello until it departs.
  connection_id agent_link = 0;  ///< Set while an agent has a process of it to answer for.
  clock::time_point hired;
  clock::time_point heard;
  bool paused = false;  ///< Since `heard`. It matters only while there is no link.

  std::uint64_t generation = 0;  ///< Nonzero while it is in its role's latest roster, until that is released.
  std::uint64_t commits = 0;
  clock::time_point progressed;  ///< When it last told of a commit.
  bool is_current = false;       ///< It has joined a group, and been in every roster since.
  bool keeps_checkpoints = false;
  std::vector<worker_device> devices;

  std::optional<clock::time_point> leave_by;  ///< Set while it is to leave at a commit.
  bool withdrawn = false;                     ///< Only because its slot is gone, so it may yet stay.
  bool for_good = false;                      ///< It is not to be replaced.
  bool work_over = false;                     ///< It was released, or finished without a group.

  fate ending = fate::finished;     ///< The rest mean something once it departs.
  std::optional<wire_error> cause;  ///< For a loss, none until its exit status tells.
  std::optional<exit_status> status;
  std::optional<clock::time_point> kill_at;
  bool killed = false;
  bool gone = false;  ///< Nothing more will be heard of it.

  std::string name() const {
    return pid == 0 ? fmt::format("rank {} (on {})", rank, host)
                    : fmt::format("rank {} (pid {} on {})", rank, pid, host);
  }
  bool broke() const { return ending == fate::failed || ending == fate::lost; }
};

/// What is known of a role without looking at its workers, so that no message costs more in a larger job.
struct role_tally {
  role sizes;
  std::array<int, stage_names.size()> by_stage{};
  std::set<worker_id> leavers;         ///< Those with a `leave_by` that have not departed.
  std::optional<wire_error> casualty;  ///< The first member of the roster to depart, until the group has seen to it.
  int volunteers = 0;                  ///< Workers that finished without ever being in a group.
  int forgone = 0;                     ///< Workers that are not to be replaced.
  bool finished = false;
  std::string lack;  ///< Why the ledger has no room for its minimum.

  int count(stage only) const { return count(only, only); }
  int count(stage first, stage last) const {
    int total = 0;
    for (auto at = static_cast<std::size_t>(first); at <= static_cast<std::size_t>(last); ++at) total += by_stage[at];
    return total;
  }
  int total() const { return count(stage::queued, stage::departing); }
};

}  // namespace gangway::detail::control
