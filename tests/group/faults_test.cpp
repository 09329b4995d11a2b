#include <map>
#include <memory>

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

#include "group/member_processes.hpp"
#include "group/trial.hpp"

namespace {

using testimony = std::map<int, support::last_words>;

/// By rank.
testimony hear_survivors(support::process_fleet& fleet, int size, int victim) {
  testimony heard;
  for (int rank = 0; rank < size; ++rank) {
    if (rank != victim) heard.emplace(rank, fleet.outcome_of(rank));
  }
  return heard;
}

/// Checks that every survivor names the victim, and gives the time at which the last of them knew.
gw::clock::time_point check_blame(support::process_fleet& fleet, const testimony& heard, int victim) {
  gw::clock::time_point last;
  for (const auto& [rank, words] : heard) {
    INFO(fmt::format("victim {}, rank {}: {}", victim, rank, words.message));
    CHECK(words.code == gw::errc::peer_lost);
    CHECK(words.blamed == victim);
    CHECK_CONTAINS(words.message, fmt::format("rank {} (pid {} on ", victim, fleet[victim].pid()));
    last = std::max(last, words.when);
  }
  return last;
}

/// The timeouts are far beyond the test's patience, so only the death itself can end the survivors' calls.
gw::duration kill_one(const support::fleet_plan& plan, int victim, gw::duration delay) {
  CAPTURE(plan.transport, plan.call, plan.seed);
  support::process_fleet fleet{plan};
  // Memory with a name would outlive a member that is killed.
  const std::string maps = gw::detail::read_file(fmt::format("/proc/{}/maps", fleet[victim].pid()));
  CHECK(maps.find("/dev/shm/") == std::string::npos);
  REQUIRE_FALSE(fleet[victim].wait(delay));
  const auto killed = gw::clock::now();
  fleet[victim].kill();
  return check_blame(fleet, hear_survivors(fleet, plan.size, victim), victim) - killed;
}

void report(std::string_view what, gw::duration slowest) {
  fmt::print("{}: the last survivor knew after at most {:.0f} ms\n", what, gw::detail::in_seconds(slowest) * 1000);
}

gw::duration processor_time_of(pid_t pid) {
  clockid_t clock = 0;
  timespec used{};
  REQUIRE((::clock_getcpuclockid(pid, &clock) == 0 && ::clock_gettime(clock, &used) == 0));
  return used.tv_sec * 1s + used.tv_nsec * 1ns;
}

}  // namespace

TEST_CASE("a member killed in any call is named by every survivor") {
  const std::string transport = GENERATE("tcp", "shm", "automatic");
  gw::duration slowest{};
  int turn = 0;
  for (const auto& call : support::all_calls) {
    slowest = std::max(slowest, kill_one({transport, call.name}, turn++ % 5, 2ms));
  }
  report(transport, slowest);
}

TEST_CASE("so it is by those that had no connection to it") {
  const std::string transport = GENERATE("tcp", "shm");
  report(transport + ", 16 members", kill_one({transport, "ring", 16, 10}, GENERATE(0, 13), 0ms));
}

TEST_CASE("a member frozen in any call is named at the deadline, or when its heartbeats stop") {
  const std::string transport = GENERATE("tcp", "shm", "automatic");
  const auto freeze_in = [&](int call) {
    support::fleet_plan plan{transport, support::all_calls.at(call).name};
    ((call + transport.size() / 4) % 2 == 0 ? plan.timeout : plan.heartbeat_timeout) = 8s;
    auto fleet = std::make_unique<support::process_fleet>(plan);
    (*fleet)[call % 5].signal(SIGSTOP);
    return fleet;
  };
  // All wait at once, since the wait has to be too long for a busy machine to pass for a frozen member.
  std::array<std::unique_ptr<support::process_fleet>, support::all_calls.size()> fleets;
  for (int call = 0; call < std::ssize(fleets); ++call) fleets[call] = freeze_in(call);
  for (int call = 0; call < std::ssize(fleets); ++call) {
    CAPTURE(transport, support::all_calls[call].name);
    check_blame(*fleets[call], hear_survivors(*fleets[call], 5, call % 5), call % 5);
  }
}

TEST_CASE("200 kills at random moments give no hang and no wrong result, and leave nothing") {
  std::mt19937_64 dice{200};
  gw::duration slowest{};
  for (int kill = 0; kill < 200; ++kill) {
    const auto size = static_cast<int>(2 + dice() % 4);
    const support::fleet_plan plan{.transport = support::all_transports()[1 + kill % 3].name,
                                   .call = "mixed",
                                   .size = size,
                                   .length = 20'000,
                                   .seed = dice(),
                                   .memory_private = kill % 5 == 0};
    const auto victim = static_cast<int>(dice() % size);
    slowest = std::max(slowest, kill_one(plan, victim, dice() % 20'000 * 1us));
  }
  report("random kills", slowest);
}

TEST_CASE("large messages pass through the rings where the kernel keeps processes' memory apart") {
  support::fleet_plan plan{"shm", GENERATE("all_to_all", "allreduce"), 3, 100'000};
  plan.memory_private = true;
  kill_one(plan, 0, 0ms);
}

TEST_CASE("a member that waits for long sleeps") {
  const std::string transport = GENERATE("tcp", "shm", "automatic");
  support::process_fleet fleet{{transport, GENERATE("idle", "lonely"), 2, 1}};
  const auto before = processor_time_of(fleet[0].pid());
  REQUIRE_FALSE(fleet[0].wait(1s));
  // Processor time, which a busy machine does not stretch.
  CHECK(processor_time_of(fleet[0].pid()) - before < 50ms);
}
