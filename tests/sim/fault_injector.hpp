#pragma once

#include <algorithm>
#include <vector>

#include "sim/driver_faults.hpp"

namespace sim {

/// Injects random faults for the scenario's `fault_time`, then repairs the partitions and restores the host list.
class fault_injector {
 public:
  explicit fault_injector(simulation& run) : run_{run}, world_{run.env}, random_{run.env.random}, plan_{run.plan} {
    schedule();
    run_.context.at_risk = [this](worker_process& worker, bool is_forming) {
      inject_between_steps(worker, is_forming);
    };
    world_.after(plan_.fault_time, [this] { stop_faults(); });
    if (plan_.kills_driver) world_.after(random_.up_to(3s), [this] { run_.kill_driver(); });
    if (plan_.preempts) world_.after(random_.up_to(3s), [this] { run_.preempt(); });
  }

 private:
  void schedule() {
    // Some faults follow the previous one closely, so that they hit its regrouping.
    world_.after(random_.up_to(random_.one_in(3) ? 20ms : plan_.fault_interval), [this] {
      if (has_stopped_ || !run_.has_driver()) return;
      if (plan_.driver_faults_only || (plan_.driver_faults && random_.one_in(3)))
        drivers_.inject();
      else
        inject();
      schedule();
    });
  }

  void stop_faults() {
    has_stopped_ = true;
    run_.context.plane.partitioned_pairs.clear();
    run_.discover(plan_.hosts);
  }

  void inject() {
    const int kind = random_.between(0, plan_.planned_changes_only ? 2 : 12);
    if (kind <= 1) return flap_discovery();
    if (kind == 12) return partition_host();
    if (kind >= 9) return inject_agent_fault(kind);
    worker_process* victim = any_worker();
    if (victim == nullptr) return;
    if (kind == 2 && (victim->registered || !plan_.planned_changes_only)) victim->signal(SIGTERM);
    if (kind == 3 || kind == 4) victim->crash();
    if (kind == 5) freeze(*victim);
    if (kind == 6 && plan_.options.progress_timeout && victim->is_at_work()) victim->stuck = true;
    if (kind < 7) return;
    worker_process* other = any_worker();
    if (other != victim) run_.context.plane.partitioned_pairs.emplace_back(victim, other);
  }

  void inject_between_steps(worker_process& victim, bool is_forming) {
    if (has_stopped_ || plan_.planned_changes_only || plan_.driver_faults_only || !run_.has_driver() ||
        !random_.one_in(is_forming ? 100 : 400))
      return;
    const bool hangs = plan_.options.progress_timeout && random_.one_in(2);
    ++run_.checker.counts[fmt::format("{} inside a {}", hangs ? "hangs" : "deaths", is_forming ? "sync" : "commit")];
    victim.stuck = hangs;
    if (!hangs) victim.crash();
  }

  worker_process* any_worker() {
    std::vector<worker_process*> living;
    for (worker_process& worker : run_.workers) {
      if (worker.alive) living.push_back(&worker);
    }
    return living.empty() ? nullptr : random_.pick(living);
  }

  void flap_discovery() {
    gw::host_list hosts = plan_.hosts;
    for (gw::host& each : hosts) each.slots = random_.one_in(3) ? random_.between(0, 5) : each.slots;
    std::erase_if(hosts, [&](const gw::host& /*each*/) { return random_.one_in(3); });
    if (random_.one_in(2)) hosts.push_back({fmt::format("extra{}", random_.between(0, 2)), random_.between(1, 4)});
    run_.discover(hosts);
  }

  void freeze(worker_process& victim) {
    if (std::exchange(victim.frozen, true)) return;
    victim.is_victim = true;
    if (victim.registered && !world_.is_partitioned(victim.host)) victim.frozen_since = world_.now();
    victim.report_to_agent(worker_paused{victim.id, true});
    const duration timeout = plan_.options.heartbeat_timeout;
    world_.after(timeout * 9 / 10, [&victim] {
      if (victim.frozen && victim.in_group) victim.let_peer_detect();
    });
    if (plan_.broken == rule::only_running_workers_heartbeat && victim.connection != 0) {
      world_.after(timeout / 2, [this, &victim] { world_.send_up(victim.connection, heartbeat{}); });
    }
    world_.after(timeout * 11 / 10 + world_.longest_delay(), [this, &victim] {
      if (run_.has_driver() && !plan_.has_arbiter) run_.checker.check_frozen(victim);
    });
    world_.after(random_.up_to(4 * timeout), [&victim] {
      victim.frozen_since.reset();
      if (victim.alive) victim.report_to_agent(worker_paused{victim.id, false});
      world::thaw(victim);
    });
  }

  void inject_agent_fault(int kind) {
    std::vector<agent_process*> living;
    for (auto& [id, agent] : run_.agents) {
      if (agent.alive) living.push_back(&agent);
    }
    if (living.empty()) return;
    agent_process& victim = *random_.pick(living);
    if (kind == 9) victim.crash();
    if (kind == 10) victim.report(leaving{});
    if (kind == 11 && !std::exchange(victim.frozen, true)) {
      world_.after(random_.up_to(3s), [&victim] { world::thaw(victim); });
    }
  }

  void partition_host() {
    const std::string host = random_.pick(plan_.hosts).name;
    if (world_.is_partitioned(host)) return;
    world_.partition(host);
    const duration length = random_.up_to(3s);
    // A frozen worker's last heartbeat may now be delayed, which postpones its detection.
    for (worker_process& worker : run_.workers) {
      if (worker.host != host) continue;
      worker.frozen_since.reset();
      worker.is_victim |= length > plan_.options.grace_period / 2;  // Its dismissal may arrive with its SIGKILL.
    }
    world_.after(length, [this, host] { world_.heal(host); });
  }

  simulation& run_;
  world& world_;
  random_source& random_;
  const scenario& plan_;
  driver_faults drivers_{run_};
  bool has_stopped_ = false;
};

/// Throws a `violation` unless the job keeps every guarantee under faults, ends once they stop, and leaves nothing
/// behind.
inline void run_with_faults(simulation& run) {
  const fault_injector faults{run};
  const duration allowed = run.plan.runs == program::always_fails ? 60s : 400s;
  require(run.run_until([&] { return !run.has_driver(); }, allowed),
          run.plan.is_hopeless() ? "a job that makes no progress ends" : "the job ends once the faults have stopped");
  run.run_until([] { return false; }, 12s);
  require(!run.anything_lives(), "no process outlives the job");
}

}  // namespace sim
