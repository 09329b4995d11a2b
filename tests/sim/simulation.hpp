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

/// The real driver, with agents and workers, in a world that one seed decides.
class simulation {
 public:
  const scenario plan;
  world stage{plan.seed, plan.latency};
  referee judge{plan, stage};
  surroundings around{plan, stage, judge, {}};
  std::deque<worker_process> workers;
  std::map<agent_id, agent_process> agents;
  std::optional<gw::job_result> result;

  std::function<void(const gw::event&)> on_event = [](const gw::event&) {};
  std::uint64_t messages = 0;  ///< To and from the driver, less heartbeats.
  duration driver_time{};      ///< Real time, spent in the driver.

  explicit simulation(scenario chosen) : plan{std::move(chosen)} {
    driver_.emplace(plan.options, driver_setup{"job", plan.seed, plan.any_program}, stage.now());
    stage.driver_receives = [this](connection_id link, const message& what) {
      if (const observed_worker* from = worker_on(link); from != nullptr && driver_) judge.driver_heard(*from, what);
      messages += std::holds_alternative<heartbeat>(what) ? 0 : 1;
      drive([&] { driver_->receive(link, what); });
    };
    stage.driver_sees_close = [this](connection_id link) {
      if (observed_worker* from = worker_on(link)) from->shut_out = true;
      drive([&] { driver_->closed(link); });
    };
    discover(plan.hosts);
  }

  bool has_driver() const { return driver_.has_value(); }

  void discover(const gw::host_list& hosts) {
    listed_ = gw::host_snapshot{hosts};
    drive([&] { driver_->discovered(hosts); });
  }

  void preempt() {
    drive([&] { driver_->preempt(); });
  }

  void kill_driver() {
    driver_.reset();
    stage.close_all_down();
  }

  /// Gives whether it came to pass in time.
  template <class Condition>
  bool run_until(Condition holds, duration within) {
    const moment limit = stage.now() + within;
    while (!holds() && stage.step(limit)) continue;
    return holds();
  }

  bool anything_lives() const {
    return std::ranges::any_of(workers, &process::alive) ||
           std::ranges::any_of(agents, [](const auto& entry) { return entry.second.alive; });
  }

 private:
  observed_worker* worker_on(connection_id link) { return dynamic_cast<observed_worker*>(&stage.far_end(link)); }

  void drive(const action& input) {
    if (!driver_) return;
    const auto started = gw::clock::now();
    driver_->advance(stage.now());
    input();
    std::vector<effect> effects = driver_->take_effects();
    driver_time += gw::clock::now() - started;
    if (driver_->next_tick() < next_tick_) {
      next_tick_ = driver_->next_tick();
      stage.after(next_tick_ - stage.now(), [this, due = next_tick_] {
        if (due != next_tick_) return;
        next_tick_ = moment::max();
        drive([] {});
      });
    }
    for (effect& each : effects) std::visit([this](auto& order) { this->perform(order); }, each);
  }

  void perform(gw::detail::control::send& order) {
    messages += std::holds_alternative<heartbeat>(order.what) ? 0 : 1;
    observed_worker* worker = worker_on(order.link);
    if (auto* given = std::get_if<rank_assignment>(&order.what)) {
      if (plan.broken == rule::ranks_are_distinct && given->generation > 1) given->rank = 0;
      if (plan.broken == rule::lost_state_is_an_error) given->must_resume = false;
      judge.assigned(*worker, *given);
    }
    if (worker != nullptr && std::holds_alternative<session_config>(order.what)) worker->welcomed = true;
    if (const auto* start = std::get_if<start_worker>(&order.what)) {
      require(start->slot < listed_.slots_of(stage.far_end(order.link).host), "workers start only in listed slots");
      require(plan.runs != program::plain || start->gang, "a plain program starts only in a gang");
    }
    stage.send_down(order.link, std::move(order.what));
  }

  void perform(const close_connection& order) {
    if (observed_worker* worker = worker_on(order.link)) worker->shut_out = true;
    stage.close_down(order.link);
  }

  void perform(const start_agent& order) {
    if (stage.is_cut_off(order.host)) return;
    agent_process& agent = agents.try_emplace(order.agent, around, order.agent).first->second;
    agent.host = order.host;
    agent.survey.offer.resources = order.configured.value_or(gw::resource_map{});
    agent.pid = -static_cast<int>(order.agent);
    agent.spawn = [this, &agent](const start_worker& wanted) -> worker_process& {
      worker_process& child = workers.emplace_back(around);
      child.pid = static_cast<int>(workers.size());
      child.host = agent.host;
      child.role = wanted.role;
      child.id = wanted.worker;
      child.slot = wanted.slot;
      child.gang = wanted.gang;
      child.abandoned = agent.abandoned;
      if (wanted.assigned_devices) child.devices = wanted.assigned_devices->devices;
      if (plan.broken == rule::devices_are_booked_once && !child.devices.empty()) child.devices.front().index = 0;
      judge.workers.push_back(&child);
      judge.given_devices(child);
      if (plan.runs == program::plain) judge.started_in_gang(child);
      return child;
    };
    agent.start();
  }

  /// On a host that is cut off, the agent has to notice by itself.
  void perform(const stop_agent& order) {
    const auto found = agents.find(order.agent);
    if (found == agents.end()) return;
    found->second.abandon();
    if (!stage.is_cut_off(found->second.host)) found->second.kill();
  }

  void perform(const deliver_output& /*order*/) {}

  void perform(const gw::event& what) {
    ++judge.marks[what.name];
    if (what.name == "worker_lost") {
      for (const char* kind : {"evicted", "froze", "stuck", "agent", "grace"}) {
        if (what.text("cause").find(kind) != std::string::npos) ++judge.marks[fmt::format("losses: {}", kind)];
      }
      if (what.text("cause").find("evicted") != std::string::npos) judge.evicted(workers[what.number("pid") - 1]);
    }
    on_event(what);
  }

  void perform(gw::job_result& outcome) {
    judge.ended(outcome);
    result = std::move(outcome);
    kill_driver();
  }

  std::optional<driver_machine> driver_;
  gw::host_snapshot listed_;
  moment next_tick_ = moment::max();
};

}  // namespace sim
