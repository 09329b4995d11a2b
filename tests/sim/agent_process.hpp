#pragma once

#include <deque>
#include <map>
#include <utility>

#include <gangway/launch/detail/agent/agent_machine.hpp>

#include "sim/worker_process.hpp"

namespace sim {

/// The real `agent_machine`, on a host whose processes are models.
class agent_process final : public process {
 public:
  /// Makes a process on this host, for the agent to start.
  std::function<worker_process&(const start_worker&)> spawn;
  host_inventory survey;
  bool abandoned = false;

  agent_process(surroundings& around, agent_id id) : around_{around}, world_{around.stage}, id_{id} {}

  void start() {
    world_.in(*this, world_.random.up_to(30ms), [this] {
      world_.connect(*this);
      machine_.emplace(world_.now(), agent_hello{id_, pid, {}, survey}, 3s);
      tick();
    });
  }

  void receive(const message& what) override {
    machine_->receive(world_.now(), what);
    react();
  }

  void disconnected() override {
    if (ignores_driver()) return;
    machine_->disconnected({gw::errc::peer_lost, "the driver closed the connection"});
    react();
  }

  void report(message news) {
    world_.in(*this, 0s, [this, news = std::move(news)] {
      if (const auto* exited = std::get_if<worker_exited>(&news)) children_.erase(exited->worker);
      if (machine_) machine_->report(news);
      if (machine_) react();
    });
  }

  /// The driver has given up on it, though it may not know that yet.
  void abandon() {
    abandoned = true;
    for (const auto& [id, child] : children_) child->abandoned = true;
  }

  /// Its keeper takes its workers with it.
  void kill() {
    if (!std::exchange(alive, false)) return;
    if (link != 0) world_.close_up(link);
    for (const auto& [id, child] : children_) child->signal(SIGKILL);
  }

 private:
  bool ignores_driver() const { return around_.plan.broken == rule::agents_follow_the_driver; }

  void tick() {
    if (ignores_driver()) machine_->receive(world_.now(), heartbeat{});
    machine_->tick(world_.now());
    react();
    world_.in(*this, 50ms, [this] { tick(); });
  }

  void react() {
    for (const auto& order : machine_->take_orders()) {
      if (const auto* wanted = std::get_if<start_worker>(&order)) {
        start_child(*wanted);
      } else if (const auto* ports = std::get_if<find_ports>(&order)) {
        machine_->report(ports_found{std::vector<std::uint16_t>(ports->count, 1)});
      } else if (const auto found = children_.find(std::get<signal_worker>(order).worker); found != children_.end()) {
        found->second->signal(std::get<signal_worker>(order).signal);
      }
    }
    for (message& each : machine_->take_messages()) world_.send_up(link, std::move(each));
    if (!machine_->finished()) return;
    require(std::ranges::none_of(children_, [](const auto& child) { return child.second->alive; }),
            "an agent outlives its workers");
    kill();
  }

  void start_child(const start_worker& order) {
    for (const auto& [id, child] : children_) {
      require(!child->alive || child->slot != order.slot, "a slot holds one process");
    }
    worker_process& child = *(children_[order.worker] = &spawn(order));
    child.tell_agent = [this](message news) { report(std::move(news)); };
    child.start();
    machine_->report(worker_spawned{order.worker, child.pid});
  }

  surroundings& around_;
  world& world_;
  agent_id id_;
  std::optional<agent_machine> machine_;
  std::map<worker_id, worker_process*> children_;
};

}  // namespace sim
