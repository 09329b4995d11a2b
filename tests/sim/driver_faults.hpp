#pragma once

#include <string>

#include "sim/simulation.hpp"

namespace sim {

/// Kills, freezes or cuts off the driver that holds the lease, or takes the arbiter away. Each fault ends by itself.
class driver_faults {
 public:
  explicit driver_faults(simulation& run) : run_{run}, world_{run.env}, random_{run.env.random} {}

  void inject() {
    const duration length =
        run_.plan.steps == scenario::long_job ? 3s + random_.up_to(4s) : random_.up_to(random_.one_in(2) ? 2s : 7s);
    const int kind = random_.between(0, 7);
    if (kind == 0) return stop_arbiter(length);
    host_command* victim = run_.driving_command();
    if (victim == nullptr || victim->frozen || world_.is_partitioned(victim->host)) return;
    run_.checker.failovers.hit_hosts.insert(victim->host);
    if (kind == 1) return hide_arbiter(victim->host, length);
    if (kind == 2 || kind == 3) return freeze(*victim, length);
    if (kind != 4) cut_off(victim->host, length);
    if (kind == 4 || kind == 5) kill(*victim, /*with_host=*/kind == 5, length);
    if (const std::string& other = random_.pick(run_.plan.hosts).name; kind == 6 && !world_.is_partitioned(other)) {
      run_.checker.failovers.hit_hosts.insert(other);
      world_.partition_with(other, victim->host);
      world_.after(length, [this, other] { world_.heal(other); });
    }
  }

 private:
  void count(const char* fault) { ++run_.checker.counts[fault]; }

  void stop_arbiter(duration length) {
    count("outages of the arbiter");
    ++run_.arbiter.outages;
    world_.after(length, [this] { --run_.arbiter.outages; });
  }

  void hide_arbiter(const std::string& host, duration length) {
    count("drivers cut off from the arbiter");
    auto& hosts = run_.arbiter.unreachable_from;
    world_.after(length, [&hosts, entry = hosts.insert(host)] { hosts.erase(entry); });
  }

  void cut_off(const std::string& host, duration length) {
    count("drivers cut off");
    world_.partition(host);
    world_.after(length, [this, host] { world_.heal(host); });
  }

  void freeze(host_command& victim, duration length) {
    count("drivers frozen");
    driver_process& driver = *victim.driver;
    victim.frozen = driver.frozen = true;
    world_.after(length, [&victim, &driver, length] {
      driver.lag += length;
      world::thaw(driver);
      world::thaw(victim);
    });
  }

  void kill(host_command& victim, bool with_host, duration length) {
    count("drivers killed");
    for (const auto& [id, agent] : victim.agents) {
      if (with_host) agent->crash();
    }
    victim.exit();
    world_.after(length, [this, host = victim.host] { run_.start_command(host); });
  }

  simulation& run_;
  world& world_;
  random_source& random_;
};

}  // namespace sim
