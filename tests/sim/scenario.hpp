#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <gangway/elastic/options.hpp>

#include "sim/world.hpp"

namespace sim {

enum class program : std::uint8_t {
  elastic,
  plain,          ///< Does not use the library.
  always_fails,   ///< Uses the library, and throws at the same step every time.
  always_killed,  ///< Uses the library, and is killed at the same step every time, after a commit that changes nothing.
};

/// A protocol rule that a run can break on purpose, to show that the checker detects it.
enum class rule : std::uint8_t {
  none,
  ranks_are_distinct,
  ready_only_outside_a_group,
  ready_reports_commits,
  lost_state_is_an_error,
  done_only_when_done,
  only_running_workers_heartbeat,
  agents_follow_the_driver,
  loss_names_its_reporter,
  devices_are_assigned_once,
  commits_need_every_member,
  commits_are_confirmed,
  replicas_are_compared,
  ending_workers_save,
  progress_is_a_change,
  shards_are_staged_before_the_vote,
  staged_shards_count,
  shards_roll_back,
  shards_are_dropped_last,
  copies_are_on_other_hosts,
  missing_shards_are_noticed,
  leavers_hand_over,
  // The rest apply only under an arbiter.
  only_the_holder_saves,
  actions_wait_for_the_record,
  a_driver_heeds_its_lease,
  a_successor_waits_for_the_last_generation,
  a_group_stops_without_a_driver,
  workers_outlive_the_driver,
  the_record_has_the_last_id,
  the_record_has_the_counts,
  the_record_has_the_blacklist,
  the_record_has_the_reservations,
  agents_report_devices,
};

inline constexpr std::array rule_names{"none",
                                       "ranks are distinct",
                                       "a worker is ready only outside a group",
                                       "ready reports the commits held",
                                       "lost state is an error",
                                       "a worker is done only when it is",
                                       "only a running worker sends heartbeats",
                                       "agents end with the driver",
                                       "a loss names the rank that saw it",
                                       "a device is assigned once",
                                       "a commit needs every member",
                                       "a commit returns only once all hold it",
                                       "replicas are compared",
                                       "a worker saves its commit when it ends",
                                       "only a commit that changes the value is progress",
                                       "a member votes only once its shards are staged",
                                       "staged shards count if their commit does",
                                       "shards roll back with the state",
                                       "a shard is dropped only once its new holders have it",
                                       "a shard's copy is on another host",
                                       "a group never goes on without a shard",
                                       "members that leave hand their shards over",
                                       "only the holder of the lease saves its record",
                                       "a driver acts only once its record is saved",
                                       "a driver that has lost its lease and a host stops its generations",
                                       "a successor waits until the last generation has stopped",
                                       "a group stops when it loses its driver",
                                       "agents and workers wait for a successor",
                                       "the record has the last worker ID",
                                       "the record has the counts",
                                       "the record has the blacklist",
                                       "the record has the reservations",
                                       "agents tell a successor their workers' devices"};

inline constexpr const char* own_error = "the program's own error";

/// The job and the fault settings of one run, derived from its seed.
struct scenario {
  static constexpr std::uint64_t long_job = 200;  ///< Steps. It outlasts a successor's wait for its generation.

  std::uint64_t seed = 0;
  gw::job_options options;
  gw::host_list hosts;  ///< At the start, and again once the faults stop.
  program runs = program::elastic;
  bool any_program = false;
  bool checkpoints = false;
  bool has_shards = false;
  bool diverges = false;  ///< The last rank's value goes wrong: at one step, or at each if `takes_rank_0`.
  bool takes_rank_0 = false;
  bool planned_changes_only = false;  ///< Only host changes and preemptions occur, so no work may be lost.
  bool kills_driver = false;
  bool has_arbiter = false;
  bool driver_faults = false;  ///< Faults hit the drivers and the arbiter.
  bool driver_faults_only = false;
  bool preempts = false;  ///< The whole job is preempted.
  std::uint64_t steps = 40;
  duration step_time = 120ms;
  duration latency = 1ms;
  duration fault_interval = 1s;
  duration fault_time = 4s;
  rule broken = rule::none;

  bool is_hopeless() const { return runs == program::always_fails || runs == program::always_killed; }

  bool outlives_driver() const { return has_arbiter && broken != rule::workers_outlive_the_driver; }

  static gw::job_options quick_options() {
    return {.elastic_timeout = 60s, .heartbeat_timeout = 1s, .start_timeout = 3s, .grace_period = 20s};
  }

  static scenario from(std::uint64_t seed) {
    random_source random{~seed};
    scenario made{.seed = seed, .options = quick_options()};
    made.runs = random.one_in(8) ? program::plain : random.one_in(15) ? program::always_fails : program::elastic;
    if (made.runs == program::elastic && random.one_in(25)) made.runs = program::always_killed;
    made.takes_rank_0 = random.one_in(10);
    made.diverges = made.runs == program::elastic && (made.takes_rank_0 || random.one_in(25));
    made.any_program = made.runs == program::plain || random.one_in(5);
    made.checkpoints = random.one_in(2);
    made.has_shards = made.runs == program::elastic && seed % 7 < 3;
    made.planned_changes_only = made.runs == program::elastic && random.one_in(4);
    made.kills_driver = !made.planned_changes_only && random.one_in(15);
    made.preempts = !made.is_hopeless() && random.one_in(15);
    made.latency = random.up_to(3ms);
    made.fault_interval = 50ms + random.up_to(1500ms);
    if (made.is_hopeless()) made.fault_time = 0s;
    made.choose_sizes(random);
    made.choose_policies(random);
    if (seed % 5 == 1 || seed % 5 == 3) made.choose_resources(random);
    if (seed % 3 == 2) made.choose_failover(random);
    return made;
  }

 private:
  void choose_sizes(random_source& random) {
    int slots_wanted = 1;
    const int roles = random.one_in(4) ? 2 : 1;
    for (int index = 0; index < roles; ++index) {
      gw::role& sizes = options.roles.emplace_back(gw::role{.name = index == 0 ? "worker" : "ps"});
      sizes.size_multiple = random.one_in(5) ? 2 : 1;
      sizes.min_workers = random.between(1, 3) * sizes.size_multiple;
      if (!random.one_in(4)) sizes.max_workers = sizes.min_workers + random.between(0, 3);
      sizes.spares = random.one_in(5) ? 1 : 0;
      sizes.auxiliary = index > 0 && random.one_in(2);
      slots_wanted += sizes.min_workers + 1;
    }
    for (slots_wanted += random.between(0, 3); gw::total_slots(hosts) < slots_wanted;) {
      hosts.push_back({fmt::format("host{}", hosts.size()), random.between(1, 4)});
    }
  }

  /// Each host has about as many GPUs as its slots can use, so that every GPU is reassigned many times.
  void choose_resources(random_source& random) {
    const double share = std::array{0.3, 0.5, 1.0, 2.0}[random.between(0, 3)];
    const int sharers = share < 1 ? static_cast<int>(1 / share) : 1;
    options.nodes.push_back({.resources = {{"GPU", 2}}});
    for (const auto& [name, slots] : hosts) {
      const auto devices = (slots + sharers - 1) / sharers;
      options.nodes.push_back({name, {{"GPU", devices * std::max(share, 1.0)}}});
    }
    for (gw::role& sizes : options.roles) {
      if (sizes.name == "ps" && random.one_in(2)) continue;
      const gw::strategy strategy = random.one_in(2) ? gw::strategy::pack : gw::strategy::spread;
      sizes.placement = {.resources = {{"GPU", share}}, .strategy = strategy};
      // Moving a placement group restarts its workers, which can lose work.
      if (planned_changes_only || !random.one_in(3)) continue;
      const std::vector bundles(sizes.min_workers, sizes.placement.resources);
      sizes.placement = {sizes.placement.resources};
      sizes.placement.group = {.bundles = bundles, .strategy = strategy, .release_on_loss = random.one_in(3)};
    }
  }

  void choose_failover(random_source& random) {
    has_arbiter = true;
    kills_driver = preempts = false;
    driver_faults = !planned_changes_only && !is_hopeless();
    driver_faults_only = driver_faults && random.one_in(2);
    if (!driver_faults_only) return;
    options.grace_period = quick_options().grace_period;
    steps = random.between(20, 120);
    if (!options.nodes.empty()) options.nodes.back().resources["TPU"] = 2;  // For the `reserving_client`.
    if (options.roles.size() > 1 || !options.nodes.empty() || random.one_in(3)) return;
    // The group fits on one host. If that is the driver's, it can work on when that is cut off.
    options.roles.front().max_workers = options.roles.front().min_workers;
    options.roles.front().spares = 0;
    hosts = {{"host0", options.roles.front().min_workers}, {"host1", options.roles.front().min_workers}};
    steps = long_job;
    fault_interval = fault_time = 2s;
  }

  void choose_policies(random_source& random) {
    if (random.one_in(3)) options.progress_timeout = runs == program::plain ? 4s : 2s;
    options.drop_hosts_whole = random.one_in(8);
    if (planned_changes_only || is_hopeless()) return;
    if (random.one_in(4)) options.grace_period = 300ms;
    options.cooldown = {1s, 4s};
    options.job_failure_limit = 1000;
    options.host_failure_limit = random.between(2, 5);
    options.replace_lost = !random.one_in(10);
    if (random.one_in(10)) options.reset_limit = random.between(0, 4);
  }
};

}  // namespace sim
