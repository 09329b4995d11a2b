#include <map>
#include <memory>

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

#include "group/checked_call.hpp"
#include "group/member_processes.hpp"

namespace {

using outcomes = std::map<int, support::member_outcome>;

/// Waits for every survivor, checks that each names the victim, and returns their outcomes by rank.
outcomes check_blame(support::member_processes& members, int size, int victim) {
  outcomes survivors;
  for (int rank = 0; rank < size; ++rank) {
    if (rank == victim) continue;
    const auto& outcome = survivors[rank] = members.outcome_of(rank);
    INFO(fmt::format("victim {}, rank {}: {}", victim, rank, outcome.message));
    CHECK(outcome.code == gw::errc::peer_lost);
    CHECK(outcome.blamed == victim);
    CHECK_CONTAINS(outcome.message, fmt::format("rank {} (pid {} on ", victim, members[victim].pid()));
  }
  return survivors;
}

std::size_t count_mentioning(const outcomes& survivors, std::string_view text) {
  return std::ranges::count_if(survivors,
                               [&](const auto& each) { return each.second.message.find(text) != text.npos; });
}

/// Checks the order of events: the kill, then the end of the victim's connections, then the survivors' errors. The
/// plan's timeouts are far longer than the test waits, so neither of them can be the cause.
void kill_one(const support::member_plan& plan, int victim, gw::duration delay) {
  CAPTURE(plan.transport, plan.call, plan.seed);
  support::member_processes members{plan};
  // Named shared memory would outlive a member that is killed.
  const std::string maps = gw::detail::read_file(fmt::format("/proc/{}/maps", members[victim].pid()));
  CHECK(maps.find("/dev/shm/") == std::string::npos);
  REQUIRE_FALSE(members[victim].wait(delay));
  const auto killed = gw::clock::now();
  members[victim].kill();

  const outcomes survivors = check_blame(members, plan.size, victim);
  for (const auto& [rank, outcome] : survivors) CHECK(outcome.when >= killed);
  INFO(survivors.begin()->second.message);
  CHECK(count_mentioning(survivors, "was lost: its connection") > 0);
  CHECK(count_mentioning(survivors, "silent") + count_mentioning(survivors, "timed out") == 0);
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

  int turn = 0;
  for (const auto& call : support::all_calls) kill_one({transport, call.name}, turn++ % 5, 2ms);
}

TEST_CASE("a killed member is named by survivors that had no connection to it") {
  const std::string transport = GENERATE("tcp", "shm");
  kill_one({transport, "ring", 16, 10}, GENERATE(0, 13), 0ms);
}

TEST_CASE("a member frozen in any call is named at the deadline, or when its heartbeats stop") {
  const std::string transport = GENERATE("tcp", "shm", "automatic");
  const auto has_short_deadline = [&](int call) { return (call + transport.size() / 4) % 2 == 0; };
  const auto freeze_in = [&](int call) {
    support::member_plan plan{transport, support::all_calls.at(call).name};
    (has_short_deadline(call) ? plan.timeout : plan.heartbeat_timeout) = 8s;
    auto members = std::make_unique<support::member_processes>(plan);
    (*members)[call % 5].signal(SIGSTOP);
    return members;
  };
  // All groups wait at once, because the timeout must be long enough that a busy machine does not look frozen.
  std::array<std::unique_ptr<support::member_processes>, support::all_calls.size()> groups;
  for (int call = 0; call < std::ssize(groups); ++call) groups[call] = freeze_in(call);
  for (int call = 0; call < std::ssize(groups); ++call) {
    CAPTURE(transport, support::all_calls[call].name);
    const outcomes survivors = check_blame(*groups[call], 5, call % 5);
    // A frozen member's connections stay open, so the shorter timeout must be what detects it.
    CHECK(count_mentioning(survivors, has_short_deadline(call) ? "timed out" : "has been silent") == survivors.size());
  }
}

TEST_CASE("200 kills at random moments give no hang and no wrong result, and leave nothing") {
  std::mt19937_64 random{200};

  for (int kill = 0; kill < 200; ++kill) {
    const auto size = static_cast<int>(2 + random() % 4);
    const support::member_plan plan{.transport = support::all_transports()[1 + kill % 3].name,
                                    .call = "mixed",
                                    .size = size,
                                    .length = 20'000,
                                    .seed = random(),
                                    .memory_private = kill % 5 == 0};
    const auto victim = static_cast<int>(random() % size);
    kill_one(plan, victim, random() % 20'000 * 1us);
  }
}

TEST_CASE("large messages pass through the rings where the kernel denies access to a peer's memory") {
  support::member_plan plan{"shm", GENERATE("all_to_all", "allreduce"), 3, 100'000};
  plan.memory_private = true;
  kill_one(plan, 0, 0ms);
}

TEST_CASE("a member sleeps during a long wait") {
  const std::string transport = GENERATE("tcp", "shm", "automatic");
  support::member_processes members{{transport, GENERATE("idle", "lonely"), 2, 1}};
  const auto before = processor_time_of(members[0].pid());
  REQUIRE_FALSE(members[0].wait(1s));
  // CPU time, which does not grow on a busy machine.
  CHECK(processor_time_of(members[0].pid()) - before < 50ms);
}
