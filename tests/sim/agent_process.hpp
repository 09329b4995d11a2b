#pragma once

#include <deque>
#include <map>
#include <utility>

#include <gangway/launch/detail/agent/agent_machine.hpp>

#include "sim/worker_process.hpp"

namespace sim {

/// The real `agent_machine`, on a host whose worker processes are simulated.
class agent_process final : public client_process {
 public:
  /// Creates a worker process on this host, which the agent then starts.
  std::function<worker_process&(const start_worker&)> spawn;
  host_inventory inventory;
  bool abandoned = false;

  agent_process(shared_context& context, agent_id id) : context_{context}, world_{context.env}, id_{id} {}

  void start() {
    world_.in(*this, world_.random.up_to(30ms), [this] {
      world_.connect(*this, *locator);
      machine_.emplace(world_.now(), agent_hello{id_, pid, {}, inventory, {}, host}, 3s,
                       context_.plan.outlives_driver());
      tick();
    });
  }

  void receive(const message& what) override {
    machine_->receive(world_.now(), what);
    process_outputs();
  }

  void disconnected() override {
    if (ignores_driver()) return;
    machine_->disconnected({gw::errc::peer_lost, "the driver closed the connection"});
    process_outputs();
  }

  void report(message what) {
    world_.in(*this, 0s, [this, what = std::move(what)] {
      if (const auto* exited = std::get_if<worker_exited>(&what)) children_.erase(exited->worker);
      if (machine_) machine_->report(what);
      if (machine_) process_outputs();
    });
  }

  /// The driver has given up on this agent, which may not know that yet.
  void abandon() {
    abandoned = true;
    for (const auto& [id, child] : children_) child->abandoned = true;
  }

  /// Kills the agent and, as the real subreaper would, its workers.
  void kill() {
    if (!std::exchange(alive, false)) return;
    world_.hang_up(*this);
    for (const auto& [id, child] : children_) child->signal(SIGKILL);
  }

  /// As when its parent's pipe closes.
  void stop() {
    abandon();
    if (frozen || !machine_) return kill();
    world_.in(*this, 0s, [this] {
      machine_->disconnected({gw::errc::revoked, "the agent was stopped"});
      process_outputs();
    });
  }

  void crash() {
    for (const auto& [id, child] : children_) child->is_victim = true;
    kill();
  }

 private:
  bool ignores_driver() const { return context_.plan.broken == rule::agents_follow_the_driver; }

  void tick() {
    if (ignores_driver()) machine_->receive(world_.now(), heartbeat{});
    machine_->tick(world_.now());
    world_.follow_drivers(*this, *machine_);
    process_outputs();
    world_.in(*this, 50ms, [this] { tick(); });
  }

  void process_outputs() {
    for (const auto& next : machine_->take_orders()) {
      if (const auto* wanted = std::get_if<start_worker>(&next)) {
        start_child(*wanted);
      } else if (const auto* ports = std::get_if<find_ports>(&next)) {
        machine_->report(ports_found{std::vector<std::uint16_t>(ports->count, 1)});
      } else if (const auto found = children_.find(std::get<signal_worker>(next).worker); found != children_.end()) {
        deliver(std::get<signal_worker>(next), *found->second, world_.now() + context_.plan.options.grace_period);
      }
    }
    for (message& each : machine_->take_messages()) {
      auto* hello = std::get_if<agent_hello>(&each);
      if (hello != nullptr && context_.plan.broken == rule::agents_report_devices) {
        for (hosted_worker& worker : hello->workers) {
          if (!worker.order.assigned_devices) continue;
          for (gw::worker_device& device : worker.order.assigned_devices->devices) device.index = 0;
        }
      }
      world_.send_up(connection, std::move(each));
    }
    if (!machine_->finished()) return;
    require(std::ranges::none_of(children_, [](const auto& child) { return child.second->alive; }),
            "an agent outlives its workers");
    kill();
  }

  /// As the real agent does, it spares an abandoned worker until that has left its session, and so has saved.
  void deliver(const signal_worker& order, worker_process& child, time_point latest) {
    if (order.purpose != signal_purpose::abandon || !child.is_in_session()) return child.signal(order.signal);
    if (world_.now() >= latest) return child.crash();
    child.on_abandoned();
    world_.in(*this, 20ms, [this, order, &child, latest] { deliver(order, child, latest); });
  }

  void start_child(const start_worker& next) {
    for (const auto& [id, child] : children_) {
      require(!child->alive || child->slot != next.slot, "a slot runs at most one process");
    }
    worker_process& child = *(children_[next.worker] = &spawn(next));
    child.locator = locator;
    child.report_to_agent = [this](message what) { report(std::move(what)); };
    child.start();
    machine_->report(worker_spawned{next.worker, child.pid});
  }

  shared_context& context_;
  world& world_;
  agent_id id_;
  std::optional<agent_machine> machine_;
  std::map<worker_id, worker_process*> children_;
};

}  // namespace sim
