#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <utility>

#include <gangway/elastic/detail/worker/placement_client_machine.hpp>

#include "sim/host_command.hpp"

namespace sim {

/// The real `placement_client_machine`. It reserves a device, and checks that it keeps that one under every driver.
class reserving_client final : public client_process {
 public:
  reserving_client(world& env, invariant_checker& checker, const host_command& command)
      : world_{env}, checker_{checker} {
    host = command.host;
    locator = &command.location;
    tick();
  }

  void receive(const message& what) override {
    if (const auto* reply = std::get_if<create_group_reply>(&what)) check(reply->group.status);
    if (const auto* update = std::get_if<group_update>(&what)) check(update->status);
    machine_->receive(world_.now(), what);
  }

  void disconnected() override { machine_->disconnected({gw::errc::peer_lost, "the driver closed the connection"}); }

 private:
  void tick() {
    if (!machine_ && locator->driver != nullptr) {
      world_.connect(*this, *locator);
      machine_.emplace(world_.now(), client_hello{}, 3s, true);
      machine_->request({gw::placement_request{.bundles = {{{"TPU", 1}}}}}, "");
    }
    if (machine_) {
      machine_->tick(world_.now());
      world_.follow_drivers(*this, *machine_);
      for (message& each : machine_->take_messages()) world_.send_up(connection, std::move(each));
    }
    world_.in(*this, 50ms, [this] { tick(); });
  }

  void check(const gw::placement_status& status) {
    const failover_checker& faults = checker_.failovers;
    // Workers that fail between two drivers get their host barred, since neither driver learns why they did.
    if (faults.hit_hosts.contains(host) || faults.has_outcome || checker_.has_failing_replicas()) return;
    if (held_ && !faults.hit_hosts.contains(held_->node)) {
      require(status.placed() && status.bundles.front() == *held_,
              "a reservation keeps its devices under a new driver");
      ++checker_.counts["reservations that outlived a driver"];
    }
    held_ = status.placed() ? std::optional{status.bundles.front()} : std::nullopt;
  }

  world& world_;
  invariant_checker& checker_;
  std::optional<placement_client_machine> machine_;
  std::optional<gw::placed_bundle> held_;
};

}  // namespace sim
