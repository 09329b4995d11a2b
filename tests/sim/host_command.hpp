#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "sim/agent_process.hpp"
#include "sim/driver_process.hpp"
#include "sim/simulated_arbiter.hpp"

namespace sim {

/// A model of the command that each host runs under an arbiter. It takes the lease when that is free, and then runs the
/// driver. It joins whichever driver holds the lease, its own too, and tells its agents and workers where that one is.
class host_command final : public client_process {
 public:
  std::function<driver_process&(driver_term)> start_driver;
  std::function<agent_process&(const start_agent&)> make_agent;
  driver_location location;
  driver_process* driver = nullptr;
  std::map<agent_id, agent_process*> agents;

  host_command(shared_context& context, simulated_arbiter& arbiter)
      : world_{context.env}, plan_{context.plan}, arbiter_{arbiter} {}

  void start() {
    world_.in(*this, world_.random.up_to(100ms), [this] {
      if (arbiter_.answers(world_, host)) consult_arbiter();
      if (driver != nullptr && plan_.broken != rule::a_driver_heeds_its_lease) {
        driver->drive([is_held = world_.now() < lease_ends_](driver_machine& machine) { machine.on_lease(is_held); });
      }
      if (session_ && session_->tick(world_.now())) session_->send(heartbeat{});
      report_agents();
      flush();
      start();
    });
  }

  void receive(const message& what) override {
    session_->receive(world_.now(), what);
    if (std::holds_alternative<join_reply>(what)) {
      // The driver that has lost this host has given its agents up.
      if (epoch == location.epoch) stop_agents();
      location = {epoch, joined_};
    }
    if (const auto* order = std::get_if<start_agent>(&what)) {
      agent_process& agent = *(agents[order->agent] = &make_agent(*order));
      agent.locator = &location;
      agent.start();
    }
    if (const auto* order = std::get_if<stop_agent>(&what); order != nullptr && agents.contains(order->agent)) {
      agents.at(order->agent)->stop();
    }
    flush();
  }

  void disconnected() override {
    session_->end({});
    flush();
  }

  /// Its agents notice that, and end their workers.
  void exit() {
    if (driver != nullptr) driver->kill();
    world_.hang_up(*this);
    stop_agents();
    alive = false;
  }

 private:
  void consult_arbiter() {
    if (arbiter_.has_ended) return exit();
    // A lease that has lapsed is not renewed: agents and workers never return to a driver that they have lost.
    const bool is_free = world_.now() >= arbiter_.expires_at;
    if (driver != nullptr && (is_free || arbiter_.holder.driver != driver)) std::exchange(driver, nullptr)->kill();
    if (is_free) {
      const std::uint64_t next = arbiter_.holder.epoch + 1;
      driver = &start_driver({next, "job", arbiter_.record});
      arbiter_.holder = {next, driver};
    }
    if (driver != nullptr) {
      arbiter_.expires_at = world_.now() + simulated_arbiter::lease;
      lease_ends_ = arbiter_.expires_at - 150ms;
    }
    if (!session_ || epoch < arbiter_.holder.epoch) join();
  }

  void join() {
    world_.hang_up(*this);
    world_.connect(*this, arbiter_.holder);
    joined_ = arbiter_.holder.driver;
    join_request request{host, 1};
    for (const auto& [id, agent] : agents) {
      if (agent->alive && !agent->abandoned && location.epoch < epoch) request.agents.push_back(id);
    }
    session_.emplace(world_.now(), std::move(request), 1s);
  }

  void stop_agents() {
    for (const auto& [id, agent] : agents) agent->stop();
  }

  void report_agents() {
    std::erase_if(agents, [&](const auto& each) {
      if (!each.second->alive && session_) session_->send(agent_ended{each.first, "exited"});
      return !each.second->alive;
    });
  }

  void flush() {
    if (!session_) return;
    for (message& each : session_->take_messages()) world_.send_up(connection, std::move(each));
    if (!session_->end_cause()) return;
    world_.hang_up(*this);
    session_.reset();
  }

  world& world_;
  const scenario& plan_;
  simulated_arbiter& arbiter_;
  process* joined_ = nullptr;
  std::optional<driver_session> session_;
  time_point lease_ends_;
};

}  // namespace sim
