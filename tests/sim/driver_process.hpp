#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/driver_machine.hpp>

#include "sim/world.hpp"

namespace sim {

/// The real `driver_machine`, and its timer.
class driver_process final : public process {
 public:
  std::function<void(effect&)> perform;
  driver_machine machine;
  duration lag{};        ///< Like the real one, its clock leaves out the time for which it was frozen.
  duration real_time{};  ///< Spent in the machine.

  driver_process(world& env, const gw::job_options& options, driver_setup setup)
      : machine{options, std::move(setup), env.now()}, world_{env} {}

  /// Takes a step, as soon as it is not frozen.
  void drive(const std::function<void(driver_machine&)>& input) {
    world::run_in(*this, [this, input] { step(input); });
  }

  void kill() {
    if (std::exchange(alive, false)) world_.close_all_down(*this);
  }

 private:
  void step(const std::function<void(driver_machine&)>& input) {
    const auto started = gw::clock::now();
    machine.set_time(world_.now() - lag, lag);
    input(machine);
    std::vector<effect> effects = machine.take_effects();
    real_time += gw::clock::now() - started;
    if (machine.next_tick() + lag < next_tick_) {
      next_tick_ = machine.next_tick() + lag;
      world_.in(*this, next_tick_ - world_.now(), [this, due = next_tick_] {
        if (due != next_tick_) return;
        next_tick_ = time_point::max();
        step([](driver_machine&) {});
      });
    }
    for (effect& each : effects) perform(each);
  }

  world& world_;
  time_point next_tick_ = time_point::max();
};

}  // namespace sim
