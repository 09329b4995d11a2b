#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <gangway/elastic/detail/driver/failover/job_record.hpp>

#include "sim/host_command.hpp"
#include "sim/reserving_client.hpp"

namespace sim {

/// One deterministic run: the real `driver_machine`, with simulated agents and workers, and maybe an arbiter.
class simulation {
 public:
  const scenario plan;
  world env{plan.seed, plan.latency};
  invariant_checker checker{plan, env};
  shared_context context{plan, env, checker, {}};
  std::deque<worker_process> workers;
  std::map<agent_id, agent_process> agents;
  std::deque<driver_process> drivers;
  std::deque<host_command> commands;
  simulated_arbiter arbiter;
  std::optional<reserving_client> client;
  std::optional<gw::job_result> result;

  std::function<void(const gw::event&)> on_event = [](const gw::event&) {};
  bool counts_traffic = false;
  std::uint64_t messages = 0;  ///< To and from the driver, not counting heartbeats.

  explicit simulation(scenario chosen) : plan{std::move(chosen)}, listed_{plan.hosts} {
    env.driver_receives = [this](connection_id connection, const message& what) {
      count_traffic(connection, what);
      if (const auto* hello = std::get_if<agent_hello>(&what)) note_known_workers(*hello, driver_on(connection));
      driver_on(connection).drive([this, connection, what](driver_machine& machine) {
        if (const observed_worker* from = worker_on(connection); from != nullptr && is_newest(driver_on(connection)))
          checker.driver_received(*from, what, machine);
        machine.on_message(connection, what);
      });
    };
    env.driver_sees_close = [this](connection_id connection) {
      if (!plan.has_arbiter) note_dropped(connection);
      driver_on(connection).drive([connection](driver_machine& machine) { machine.on_closed(connection); });
    };
    if (!plan.has_arbiter) {
      only_driver_.driver = &start_driver("", {});
      return;
    }
    for (const gw::host& each : plan.hosts) start_command(each.name);
    for (int extra = 0; extra < 3 && !plan.driver_faults_only; ++extra) start_command(fmt::format("extra{}", extra));
    if (plan.driver_faults_only && !plan.options.nodes.empty()) client.emplace(env, checker, commands.back());
  }

  bool has_driver() const { return plan.has_arbiter ? !arbiter.has_ended : drivers.front().alive; }

  void discover(const gw::host_list& hosts) {
    listed_ = gw::host_snapshot{hosts};
    for (driver_process& each : drivers) each.drive([hosts](driver_machine& machine) { machine.on_discovery(hosts); });
  }

  void preempt() { drivers.back().drive(&driver_machine::preempt); }
  void kill_driver() { drivers.back().kill(); }

  void start_command(const std::string& host) {
    host_command& command = commands.emplace_back(context, arbiter);
    command.host = host;
    command.start_driver = [this, host](driver_term term) -> auto& { return start_driver(host, std::move(term)); };
    command.make_agent = [this](const start_agent& order) -> auto& { return make_agent(order); };
    command.start();
  }

  /// Null if the holder of the lease has died.
  host_command* driving_command() {
    const auto found = std::ranges::find_if(commands, [&](const host_command& each) {
      return each.alive && each.driver != nullptr && each.driver == arbiter.holder.driver;
    });
    return found == commands.end() ? nullptr : &*found;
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
  worker_process* worker_on(connection_id connection) {
    return dynamic_cast<worker_process*>(&env.process_on(connection));
  }
  driver_process& driver_on(connection_id connection) {
    return dynamic_cast<driver_process&>(env.driver_on(connection));
  }
  bool is_newest(const driver_process& driver) const { return &driver == &drivers.back(); }
  static std::uint64_t epoch_of(const driver_process& driver) { return driver.pid; }

  void count_traffic(connection_id connection, const message& what) {
    if (!counts_traffic || std::holds_alternative<heartbeat>(what)) return;
    ++messages;
    if (worker_process* worker = worker_on(connection)) worker->bytes += encode(what).size();
  }

  void note_dropped(connection_id connection) {
    observed_worker* worker = worker_on(connection);
    if (worker != nullptr && worker->admitted_in <= epoch_of(driver_on(connection))) worker->dropped = true;
  }

  void note_known_workers(const agent_hello& hello, const driver_process& driver) {
    for (const hosted_worker& hosted : hello.workers) {
      for (worker_process& each : workers) {
        if (each.id == hosted.order.worker) each.known_in = std::max(each.known_in, epoch_of(driver));
      }
    }
  }

  void note_lost_agent(const std::string& host) {
    for (worker_process& each : workers) each.has_lost_agent |= each.host == host;
  }

  driver_process& start_driver(const std::string& host, driver_term term) {
    const auto epoch = static_cast<int>(term.epoch);
    if (term.inherited) falsify(*term.inherited);
    if (epoch > 1) ++checker.counts["takeovers"];
    if (term.inherited) checker.failovers.hit_hosts.insert(read_record(term.inherited->state, env.now()).own_host);
    checker.driver_changed(term.epoch);
    driver_process& driver = drivers.emplace_back(env, plan.options,
                                                  driver_setup{.job = "job",
                                                               .seed = plan.seed,
                                                               .any_program = plan.any_program,
                                                               .own_host = host,
                                                               .term = std::move(term)});
    driver.host = host;
    driver.pid = epoch;
    driver.perform = [this, &driver](effect& next) {
      std::visit([&](auto& each) { this->perform(driver, each); }, next);
    };
    on_event({"driver_started", {{"host", host}, {"epoch", epoch}}});
    driver.drive([this](driver_machine& machine) { machine.on_discovery(listed_.hosts()); });
    return driver;
  }

  void falsify(saved_record& inherited) const {
    job_record record = read_record(inherited.state, env.now());
    if (plan.broken == rule::the_record_has_the_last_id) record.last_worker = 0;
    if (plan.broken == rule::the_record_has_the_counts) record.resets = 0;
    if (plan.broken == rule::the_record_has_the_blacklist) record.hosts.clear();
    if (plan.broken == rule::the_record_has_the_reservations)
      std::erase_if(record.groups, [](const recorded_group& each) { return each.request.has_value(); });
    for (recorded_role& each : record.roles) {
      if (plan.broken == rule::a_successor_waits_for_the_last_generation) each.members = {};
    }
    inherited.state = stamp_record(encode_record(record), env.now());
  }

  void perform(driver_process& driver, send_message& next) {
    count_traffic(next.connection, next.what);
    observed_worker* worker = worker_on(next.connection);
    if (auto* given = std::get_if<rank_assignment>(&next.what)) {
      if (plan.broken == rule::ranks_are_distinct && given->generation > 1) given->rank = 0;
      if (plan.broken == rule::lost_state_is_an_error) given->must_resume = false;
      // A driver that was frozen may form the generation that it has recorded, for those that still listen to it.
      if (epoch_of(driver) >= forming_epoch_) checker.assigned(*worker, *given, forming_epoch_ = epoch_of(driver));
    }
    if (worker != nullptr && std::holds_alternative<session_config>(next.what) &&
        worker->admitted_in <= epoch_of(driver)) {
      worker->registered = true;
      worker->dropped &= epoch_of(driver) < forming_epoch_;  // A replaced driver cannot bring it back.
      worker->admitted_in = epoch_of(driver);
    }
    if (std::holds_alternative<stop_agent>(next.what)) note_lost_agent(env.process_on(next.connection).host);
    if (std::holds_alternative<release>(next.what)) worker->is_released = true;
    if (const auto* start = std::get_if<start_worker>(&next.what)) {
      require(plan.has_arbiter || start->slot < listed_.slots_of(env.process_on(next.connection).host),
              "workers start only in listed slots");
      require(plan.runs != program::plain || start->ranks, "a plain program starts only in a gang");
    }
    env.send_down(next.connection, std::move(next.what));
  }

  void perform(driver_process& /*driver*/, const close_connection& next) {
    note_dropped(next.connection);
    env.close_down(next.connection);
  }

  void perform(driver_process& driver, const save_record& next) {
    const auto confirm = [&driver, serial = next.serial] {
      driver.drive([serial](driver_machine& machine) { machine.on_record_saved(serial); });
    };
    const bool is_early = plan.broken == rule::actions_wait_for_the_record;
    if (is_early) env.after(0s, confirm);
    env.in(driver, env.delay(), [=, this, &driver] {
      if (!arbiter.answers(env, driver.host))
        return env.in(driver, 50ms, [=, this, &driver] { perform(driver, next); });
      const bool holds_lease = arbiter.holder.driver == &driver && env.now() < arbiter.expires_at;
      if (!holds_lease && plan.broken != rule::only_the_holder_saves) return;
      arbiter.record = next.record;
      checker.failovers.recorded(read_record(next.record.state, env.now()));
      env.after(env.delay(), confirm);
    });
  }

  /// Under an arbiter it gets here only for a host that has just left.
  void perform(driver_process& /*driver*/, const start_agent& next) {
    if (plan.has_arbiter || env.is_partitioned(next.host)) return;
    agent_process& agent = make_agent(next);
    agent.locator = &only_driver_;
    agent.start();
  }

  agent_process& make_agent(const start_agent& next) {
    require(!agents.contains(next.agent), "an agent's ID is never used again");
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
      child.known_in = agent.locator->epoch;
      child.abandoned = agent.abandoned;
      if (wanted.assigned_devices) child.devices = wanted.assigned_devices->devices;
      if (plan.broken == rule::devices_are_assigned_once && !child.devices.empty()) child.devices.front().index = 0;
      checker.failovers.started(child.id);
      checker.workers.push_back(&child);
      checker.given_devices(child);
      if (plan.runs == program::plain) checker.started_in_gang(child);
      return child;
    };
    return agent;
  }

  /// On a partitioned host, the agent must time out by itself.
  void perform(driver_process& /*driver*/, const stop_agent& next) {
    const auto found = agents.find(next.agent);
    if (found == agents.end()) return;
    found->second.abandon();
    if (!plan.has_arbiter && !env.is_partitioned(found->second.host)) found->second.kill();
  }

  void perform(driver_process& /*driver*/, const deliver_output& /*next*/) {}
  void perform(driver_process& /*driver*/, const forward_event& /*next*/) {}

  void perform(driver_process& driver, const gw::event& what) {
    if (!is_newest(driver)) return;
    require(worker_event{what.name}.problem().has_value(),
            "a worker cannot emit an event under a name of the driver's");
    ++checker.counts[what.name];
    if (what.name == "worker_lost") {
      ++checker.counts["losses: " + what.text("reason")];
      if (what.number("pid") > 0) on_loss(workers[what.number("pid") - 1], what.text("reason"));
    }
    if (what.name == "agent_lost") note_lost_agent(what.text("host"));
    on_event(what);
  }

  /// A worker that fails, or is late for a regrouping, has had the time to save.
  void on_loss(worker_process& worker, std::string_view reason) {
    if (reason == "evicted") {
      checker.evicted(worker);
      checker.failovers.hit_hosts.insert(worker.host);
    }
    worker.is_victim |= reason != "failed" && reason != "stuck";
  }

  void perform(driver_process& driver, gw::job_result& outcome) {
    checker.ended(outcome, driver.machine.lacked_workers());
    result = std::move(outcome);
    driver.kill();
    host_command* own = driving_command();
    if (!plan.driver_faults || own == nullptr || !env.random.one_in(5)) {
      arbiter.has_ended = true;
      return;
    }
    ++checker.counts["drivers killed as they report the result"];
    own->exit();
    start_command(own->host);
  }

  driver_location only_driver_;
  std::uint64_t forming_epoch_ = 0;
  gw::host_snapshot listed_;
};

}  // namespace sim
