#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/overloaded.hpp>
#include <gangway/elastic/detail/driver/driver_machine.hpp>

#include "sim/agent_process.hpp"

namespace sim {

/// One deterministic run: the real `driver_machine`, with simulated agents and workers.
class simulation {
 public:
  const scenario plan;
  world env{plan.seed, plan.latency};
  invariant_checker checker{plan, env};
  shared_context context{plan, env, checker, {}};
  std::deque<worker_process> workers;
  std::map<agent_id, agent_process> agents;
  std::optional<gw::job_result> result;

  std::function<void(const gw::event&)> on_event = [](const gw::event&) {};
  std::uint64_t messages = 0;  ///< To and from the driver, not counting heartbeats.
  duration driver_time{};      ///< Real time spent in the driver.

  explicit simulation(scenario chosen) : plan{std::move(chosen)} {
    driver_.emplace(plan.options, driver_setup{"job", plan.seed, plan.any_program}, env.now());
    env.driver_receives = [this](connection_id connection, const message& what) {
      if (const observed_worker* from = worker_on(connection); from != nullptr && driver_) {
        checker.driver_received(*from, what);
      }
      messages += std::holds_alternative<heartbeat>(what) ? 0 : 1;
      drive([&] { driver_->on_message(connection, what); });
    };
    env.driver_sees_close = [this](connection_id connection) {
      if (observed_worker* from = worker_on(connection)) from->dropped = true;
      drive([&] { driver_->on_closed(connection); });
    };
    discover(plan.hosts);
  }

  bool has_driver() const { return driver_.has_value(); }

  void discover(const gw::host_list& hosts) {
    listed_ = gw::host_snapshot{hosts};
    drive([&] { driver_->on_discovery(hosts); });
  }

  void preempt() {
    drive([&] { driver_->preempt(); });
  }

  void kill_driver() {
    driver_.reset();
    env.close_all_down();
  }

  /// Returns whether the condition became true within that much simulated time.
  template <class Condition>
  bool run_until(Condition holds, duration within) {
    const time_point limit = env.now() + within;
    while (!holds() && env.step(limit)) continue;
    return holds();
  }

  bool anything_lives() const {
    return std::ranges::any_of(workers, &process::alive) ||
           std::ranges::any_of(agents, [](const auto& entry) { return entry.second.alive; });
  }

 private:
  observed_worker* worker_on(connection_id connection) {
    return dynamic_cast<observed_worker*>(&env.process_on(connection));
  }

  void drive(const action& input) {
    if (!driver_) return;
    const auto started = gw::clock::now();
    driver_->set_time(env.now());
    input();
    std::vector<effect> effects = driver_->take_effects();
    driver_time += gw::clock::now() - started;
    if (driver_->next_tick() < next_tick_) {
      next_tick_ = driver_->next_tick();
      env.after(next_tick_ - env.now(), [this, due = next_tick_] {
        if (due != next_tick_) return;
        next_tick_ = time_point::max();
        drive([] {});
      });
    }
    for (effect& each : effects) std::visit([this](auto& next) { this->perform(next); }, each);
  }

  void perform(send_message& next) {
    messages += std::holds_alternative<heartbeat>(next.what) ? 0 : 1;
    observed_worker* worker = worker_on(next.connection);
    if (auto* given = std::get_if<rank_assignment>(&next.what)) {
      if (plan.broken == rule::ranks_are_distinct && given->generation > 1) given->rank = 0;
      if (plan.broken == rule::lost_state_is_an_error) given->must_resume = false;
      checker.assigned(*worker, *given);
    }
    if (worker != nullptr && std::holds_alternative<session_config>(next.what)) worker->registered = true;
    if (const auto* start = std::get_if<start_worker>(&next.what)) {
      require(start->slot < listed_.slots_of(env.process_on(next.connection).host),
              "workers start only in listed slots");
      require(plan.runs != program::plain || start->ranks, "a plain program starts only in a gang");
    }
    env.send_down(next.connection, std::move(next.what));
  }

  void perform(const close_connection& next) {
    if (observed_worker* worker = worker_on(next.connection)) worker->dropped = true;
    env.close_down(next.connection);
  }

  void perform(const start_agent& next) {
    if (env.is_partitioned(next.host)) return;
    agent_process& agent = agents.try_emplace(next.agent, context, next.agent).first->second;
    agent.host = next.host;
    agent.inventory.offer.resources = next.configured.value_or(gw::resource_map{});
    agent.pid = -static_cast<int>(next.agent);
    agent.spawn = [this, &agent](const start_worker& wanted) -> worker_process& {
      worker_process& child = workers.emplace_back(context);
      child.pid = static_cast<int>(workers.size());
      child.host = agent.host;
      child.role = wanted.role;
      child.id = wanted.worker;
      child.slot = wanted.slot;
      child.gang_env = wanted.ranks;
      child.abandoned = agent.abandoned;
      if (wanted.assigned_devices) child.devices = wanted.assigned_devices->devices;
      if (plan.broken == rule::devices_are_assigned_once && !child.devices.empty()) child.devices.front().index = 0;
      checker.workers.push_back(&child);
      checker.given_devices(child);
      if (plan.runs == program::plain) checker.started_in_gang(child);
      return child;
    };
    agent.start();
  }

  /// On a partitioned host, the agent must time out by itself.
  void perform(const stop_agent& next) {
    const auto found = agents.find(next.agent);
    if (found == agents.end()) return;
    found->second.abandon();
    if (!env.is_partitioned(found->second.host)) found->second.kill();
  }

  void perform(const deliver_output& /*next*/) {}
  void perform(const forward_event& /*next*/) {}
  void perform(const save_record& /*next*/) {}

  void perform(const gw::event& what) {
    require(worker_event{what.name}.problem().has_value(),
            "a worker cannot emit an event under a name of the driver's");
    ++checker.counts[what.name];
    if (what.name == "worker_lost") {
      ++checker.counts["losses: " + what.text("reason")];
      if (what.number("pid") > 0) on_loss(workers[what.number("pid") - 1], what.text("reason"));
    }
    on_event(what);
  }

  /// A worker that fails, or is late for a regrouping, has had the time to save.
  void on_loss(worker_process& worker, std::string_view reason) {
    if (reason == "evicted") checker.evicted(worker);
    worker.is_victim |= reason != "failed" && reason != "stuck";
  }

  void perform(gw::job_result& outcome) {
    checker.ended(outcome, driver_->lacked_workers());
    result = std::move(outcome);
    kill_driver();
  }

  std::optional<driver_machine> driver_;
  gw::host_snapshot listed_;
  time_point next_tick_ = time_point::max();
};

}  // namespace sim
