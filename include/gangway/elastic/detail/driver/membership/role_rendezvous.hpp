#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/detail/driver/membership/link_failures.hpp>
#include <gangway/elastic/detail/driver/membership/mesh_planner.hpp>
#include <gangway/elastic/detail/driver/membership/roster_planner.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/driver/state/published_texts.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/trace/downtime.hpp>

namespace gangway::detail::control {

/// Regrouping: takes one role from each generation to the next. A new roster is made only when every member of the last
/// one has returned or departed. So two generations never run at once, and simultaneous losses cost one regrouping.
class role_rendezvous {
 public:
  role_rendezvous(driver_state& job, host_table& hosts, failure_tracker& failures, std::size_t role);

  /// Appends what the final generation published.
  void append_output(std::string& output) const {
    output += inherited_output_;
    if (counters_.finished) current_.output.append_to(output);
  }

  void add_to(job_record& record) const;

  /// The last driver's generation counts as revoked: each member leaves it when it loses that driver.
  void restore(const recorded_role& recorded, std::string output);

  /// A worker of an earlier driver has registered.
  void on_attached(worker_record& worker, const worker_standing& standing);

  void on_ready(worker_record& worker, const ready& request);
  void on_joined(worker_record& worker, const joined& report);
  void on_heartbeat(worker_record& worker, const heartbeat& beat);
  void on_publication(const worker_record& worker, const published_result& published);
  void on_done(worker_record& worker, const done& report);

  /// Makes the phase transitions that are due. It visits every worker only when the phase changes.
  void reconcile();

 private:
  enum class phase : std::uint8_t {
    gathering,  ///< Waiting for enough workers to be ready.
    forming,    ///< Ranks are assigned, and the members are connecting and syncing state.
    running,
    ending,  ///< Waiting for every member to be ready again, or to depart.
  };

  struct generation_state {
    std::uint64_t generation = 0;
    std::vector<worker_id> members;     ///< By rank.
    std::uint64_t first_commit = 0;     ///< The commit that its members started from.
    std::uint64_t earlier_commits = 0;  ///< The most commits that any earlier generation reached.
    bool has_committed = false;
    clock::time_point last_progress;
    std::optional<clock::time_point> notified_at;  ///< Set from the notice of a change until a warning that it waits.
    clock::time_point return_by;                   ///< While ending: members that are not ready by then are dropped.
    bool is_announced = false;                     ///< `generation_ready` was emitted.
    bool notified = false;                         ///< The members were told to regroup at their next commit.
    bool skips_reset = false;   ///< That regrouping is not counted as a reset, as when it only adds replacements.
    bool is_hand_over = false;  ///< It only moves the shards of those who go, and ends by itself.
    bool is_intact = false;     ///< It has ended only because the driver has changed, which is no reset either.
    std::optional<wire_error> revoked;
    bool has_timed_out = false;  ///< It was revoked for a timeout, which has been reported and counted.
    bool had_loss = false;
    link_failures failed_links;
    published_texts output;
  };

  int size() const { return static_cast<int>(current_.members.size()); }
  bool is_first() const { return current_.generation == 0; }

  /// Visits the members that are not departing, by rank.
  template <class Action>
  void for_members(Action action) {
    for (const worker_id id : current_.members) {
      worker_record* member = job_.workers.find(id);
      if (member != nullptr && member->stage < worker_stage::departing) action(*member);
    }
  }

  void note_commits(worker_record& worker, std::uint64_t commits);

  void revoke_on_loss();

  /// Enters the ending phase. After a planned change, members are still finishing the commit and must not be revoked.
  void begin_ending();

  void revoke(const wire_error& cause);

  /// A timeout counts as a failure however old the workers are, or a job that always hangs would never end.
  void revoke_for_timeout(const wire_error& cause);

  void emit(std::string name, event_fields more = {});

  void announce();

  void check_progress_timeout();

  /// Finishes the role when all members are done. Asks them to regroup if workers are waiting to join or leave.
  void supervise();

  void warn_if_change_waits();

  void await_members();

  /// The group failed although every member is alive. Evicts the most isolated member, if links were reported lost.
  void evict_partitioned_member();

  void try_form();

  void form(const planned_roster& next);

  void finish();

  driver_state& job_;
  host_table& hosts_;
  failure_tracker& failures_;
  std::size_t role_;
  role_counters& counters_;
  roster_planner planner_;
  phase phase_ = phase::gathering;
  generation_state current_;
  std::uint64_t most_commits_ = 0;
  std::uint64_t run_ = 0;
  std::string inherited_output_;
  int size_before_losses_ = 0;
  mesh_planner mesh_;
  downtime downtime_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/role_rendezvous.ipp>
#endif
