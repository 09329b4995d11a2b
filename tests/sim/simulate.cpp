// Runs the real state machines of the driver, agents, workers, commits and syncs
// against a simulated clock and network.
//
//     simulate seeds FIRST COUNT   random jobs under random faults
//     simulate trace SEED          one such job, printing its events
//     simulate broken-rules        breaks each protocol rule in turn; the checker must detect it
//     simulate scale MEMBERS       the cost of a death and its replacement, at a tenth of that size, and at that size

#include <cstdio>
#include <span>
#include <string>
#include <string_view>

#include <fmt/ranges.h>

#include "sim/fault_injector.hpp"

namespace sim {
namespace {

int run_seeds(std::uint64_t first, std::uint64_t count) {
  std::map<std::string, long> counts;
  int failures = 0;
  for (std::uint64_t seed = first; seed < first + count && failures < 10; ++seed) {
    simulation run{scenario::from(seed)};
    try {
      run_with_faults(run);
    } catch (const std::exception& broken) {
      fmt::print("seed {} FAILED: {}\n", seed, broken.what());
      ++failures;
    }
    for (const auto& [name, times] : run.checker.counts) counts[name] += times;
  }
  for (const auto& [name, times] : counts) fmt::print("{:>10} {}\n", times, name);
  // Require coverage of the rare branches.
  for (const char* rare : {"losses: evicted",
                           "losses: frozen",
                           "losses: stuck",
                           "losses: agent_lost",
                           "losses: grace_expired",
                           "deaths inside a commit",
                           "hangs inside a sync",
                           "host_barred",
                           "jobs that lost their state",
                           "jobs whose replicas differed",
                           "worker_left",
                           "devices handed out",
                           "jobs that failed as they should",
                           "groups that lacked a shard",
                           "shards_handed_over",
                           "staged shards adopted in a sync",
                           "takeovers",
                           "reservations that outlived a driver",
                           "drivers killed",
                           "drivers frozen",
                           "drivers cut off",
                           "outages of the arbiter",
                           "drivers killed as they report the result"}) {
    if (count < 1000 || counts.contains(rare)) continue;
    fmt::print("FAILED: no seed reached '{}'\n", rare);
    ++failures;
  }
  return failures == 0 ? 0 : 1;
}

int trace(std::uint64_t seed) {
  simulation run{scenario::from(seed)};
  const time_point start = run.env.now();
  run.on_event = [&](const gw::event& what) {
    fmt::print("{:9.4f} {}", gw::detail::in_seconds(run.env.now() - start), what.name);
    for (const auto& [name, value] : what.fields) {
      std::visit([&name = name](const auto& held) { fmt::print(" {}={}", name, held); }, value);
    }
    fmt::print("\n");
  };
  run_with_faults(run);
  return 0;
}

/// The guarantee that must fail when a rule of failover is broken. Such a run may go wrong in other ways first.
std::string_view guarantee_that_needs(rule broken) {
  switch (broken) {
    case rule::only_the_holder_saves:
    case rule::actions_wait_for_the_record:
    case rule::the_record_has_the_last_id:
      return "ID is never used again";
    case rule::a_driver_heeds_its_lease:
    case rule::a_successor_waits_for_the_last_generation:
    case rule::a_group_stops_without_a_driver:
      return "the generations of two drivers never work at once";
    case rule::workers_outlive_the_driver:
      return "workers outlive their driver";
    case rule::the_record_has_the_counts:
      return "the count of resets carries on";
    case rule::the_record_has_the_blacklist:
      return "the blacklist carries on";
    case rule::the_record_has_the_reservations:
      return "a reservation keeps its devices";
    case rule::agents_report_devices:
      return "no device is oversubscribed";
    default:
      return "";
  }
}

bool is_caught(rule broken) {
  const std::string_view expected = guarantee_that_needs(broken);
  const char* name = rule_names[static_cast<std::size_t>(broken)];
  for (std::uint64_t seed = 1; seed <= 3000; ++seed) {
    scenario plan = scenario::from(seed);
    if (expected.empty() ? plan.has_arbiter : !plan.driver_faults) continue;
    if (expected.ends_with("at once") && plan.steps != scenario::long_job) continue;
    plan.broken = broken;
    try {
      simulation run{plan};
      run_with_faults(run);
    } catch (const std::exception& caught) {
      if (dynamic_cast<const violation*>(&caught) == nullptr ||
          std::string_view{caught.what()}.find(expected) == std::string_view::npos)
        continue;
      fmt::print("'{}' broken: seed {} fails with '{}'\n", name, seed, caught.what());
      return true;
    }
  }
  fmt::print("FAILED: '{}' broken, and no seed fails\n", name);
  return false;
}

int break_rules() {
  int missed = 0;
  for (std::size_t each = 1; each < rule_names.size(); ++each) missed += is_caught(static_cast<rule>(each)) ? 0 : 1;
  return missed == 0 ? 0 : 1;
}

struct regrouping_cost {
  double messages = 0;  ///< To and from the driver, for each member.
  std::uint64_t busiest_bytes = 0;
};

regrouping_cost regroup_at(int members) {
  scenario plan{.seed = 1, .options = scenario::quick_options(), .steps = 3, .step_time = 1s};
  plan.options.roles = {{.min_workers = members - 1, .max_workers = members}};
  plan.options.heartbeat_timeout = 10s;
  for (int host = 0; host * 10 < members; ++host) plan.hosts.push_back({fmt::format("host{}", host), 10});
  simulation run{plan};
  int& generations = run.checker.counts["generation_ready"];
  require(run.run_until([&] { return generations == 1; }, 10s), "the job starts");
  duration& driver_time = run.drivers.front().real_time;
  const duration start_time = std::exchange(driver_time, {});
  for (worker_process& each : run.workers) each.bytes = 0;
  run.counts_traffic = true;
  run.workers[members / 2].crash();
  require(run.run_until([&] { return generations == 3; }, 10s), "the survivors regroup, and take in a replacement");
  regrouping_cost cost{static_cast<double>(run.messages) / members};
  for (int index = 0; index < members; ++index)
    cost.busiest_bytes = std::max(cost.busiest_bytes, run.workers[index].bytes);
  const auto microseconds_each = [&](duration total) { return gw::detail::in_seconds(total) * 1e6 / members; };
  fmt::print(
      "{:>6} members: the busiest survivor handles {} bytes; for each member, {:.2f} messages and {:.2f} us of the "
      "driver; the start {:.2f} us\n",
      members, cost.busiest_bytes, cost.messages, microseconds_each(driver_time), microseconds_each(start_time));
  return cost;
}

int scale(int members) {
  const regrouping_cost small = regroup_at(members / 10);
  const regrouping_cost large = regroup_at(members);
  require(large.messages < small.messages * 1.25,
          "a regrouping costs the driver no more for each member in a larger job");
  require(large.busiest_bytes <= 2 * small.busiest_bytes,
          "ten times the members cost a survivor at most twice the bytes");
  return 0;
}

int run(std::span<char*> words) {
  const std::string mode = words.size() > 1 ? words[1] : "";
  if (mode == "seeds" && words.size() == 4) return run_seeds(std::stoull(words[2]), std::stoull(words[3]));
  if (mode == "trace" && words.size() == 3) return trace(std::stoull(words[2]));
  if (mode == "broken-rules") return break_rules();
  if (mode == "scale" && words.size() == 3 && std::stoi(words[2]) >= 100) return scale(std::stoi(words[2]));
  fmt::print(stderr, "usage: simulate seeds FIRST COUNT | trace SEED | broken-rules | scale MEMBERS (100 or more)\n");
  return 2;
}

}  // namespace
}  // namespace sim

int main(int argc, char** argv) {
  try {
    return sim::run({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& failure) {
    std::printf("FAILED: %s\n", failure.what());
    return 1;
  }
}
