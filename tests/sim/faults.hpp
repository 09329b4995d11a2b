#pragma once

#include <algorithm>
#include <vector>

#include "sim/simulation.hpp"

namespace sim {

/// Makes things go wrong at random until the scenario's time for faults is over, and then heals whatever can be.
class mischief {
 public:
  explicit mischief(simulation& run) : run_{run}, world_{run.stage}, random_{run.stage.random}, plan_{run.plan} {
    schedule();
    world_.after(plan_.fault_time, [this] { calm(); });
    if (plan_.kills_driver) world_.after(random_.up_to(3s), [this] { run_.kill_driver(); });
    if (plan_.preempts) world_.after(random_.up_to(3s), [this] { run_.preempt(); });
  }

 private:
  void schedule() {
    // Now and then a fault comes on the heels of the last, to hit the regrouping.
    world_.after(random_.up_to(random_.one_in(3) ? 20ms : plan_.fault_interval), [this] {
      if (is_calm_ || !run_.has_driver()) return;
      strike();
      schedule();
    });
  }

  void calm() {
    is_calm_ = true;
    run_.around.plane.severed.clear();
    run_.discover(plan_.hosts);
  }

  void strike() {
    const int kind = random_.between(0, plan_.gentle ? 2 : 12);
    if (kind <= 1) return flap_discovery();
    if (kind == 12) return cut_off_host();
    if (kind >= 9) return strike_agent(kind);
    worker_process* victim = any_worker();
    if (victim == nullptr) return;
    if (kind == 2 && (victim->welcomed || !plan_.gentle)) victim->signal(SIGTERM);
    if (kind == 3 || kind == 4) victim->signal(SIGKILL);
    if (kind == 5) freeze(*victim);
    if (kind == 6 && plan_.options.progress_timeout && victim->in_group) victim->stuck = true;
    if (kind < 7) return;
    worker_process* other = any_worker();
    if (other != victim) run_.around.plane.severed.emplace_back(victim, other);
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
    if (victim.welcomed && !world_.is_cut_off(victim.host)) victim.frozen_since = world_.now();
    victim.tell_agent(worker_paused{victim.id, true});
    const duration timeout = plan_.options.heartbeat_timeout;
    world_.after(timeout * 9 / 10, [&victim] {
      if (victim.frozen && victim.in_group) victim.be_missed();
    });
    if (plan_.broken == rule::only_the_living_beat && victim.link != 0) {
      world_.after(timeout / 2, [this, &victim] { world_.send_up(victim.link, heartbeat{}); });
    }
    world_.after(timeout * 11 / 10 + world_.longest_delay(), [this, &victim] {
      if (run_.has_driver()) run_.judge.check_frozen(victim);
    });
    world_.after(random_.up_to(4 * timeout), [&victim] {
      victim.frozen_since.reset();
      if (victim.alive) victim.tell_agent(worker_paused{victim.id, false});
      world::thaw(victim);
    });
  }

  void strike_agent(int kind) {
    std::vector<agent_process*> living;
    for (auto& [id, agent] : run_.agents) {
      if (agent.alive) living.push_back(&agent);
    }
    if (living.empty()) return;
    agent_process& victim = *random_.pick(living);
    if (kind == 9) victim.kill();
    if (kind == 10) victim.report(leaving{});
    if (kind == 11 && !std::exchange(victim.frozen, true)) {
      world_.after(random_.up_to(3s), [&victim] { world::thaw(victim); });
    }
  }

  void cut_off_host() {
    const std::string host = random_.pick(plan_.hosts).name;
    if (world_.is_cut_off(host)) return;
    world_.cut_off(host);
    // A frozen worker's last heartbeat may now be held back, and arrive late.
    for (worker_process& worker : run_.workers) {
      if (worker.host == host) worker.frozen_since.reset();
    }
    world_.after(random_.up_to(3s), [this, host] { world_.heal(host); });
  }

  simulation& run_;
  world& world_;
  dice& random_;
  const scenario& plan_;
  bool is_calm_ = false;
};

/// Throws a `breach` unless the job keeps every guarantee under faults, ends once they stop, and leaves nothing behind.
inline void run_with_faults(simulation& run) {
  const mischief faults{run};
  const duration allowed = run.plan.runs == program::always_fails ? 60s : 200s;
  require(run.run_until([&] { return !run.has_driver(); }, allowed), "the job ends once the faults have stopped");
  run.run_until([] { return false; }, 12s);
  require(!run.anything_lives(), "no process outlives the job");
}

}  // namespace sim
