// The scenario as a Gangway job, of as many workers as a fourth argument says. With the arguments `commit BYTES` it
// times commits instead, with `checkpoint FOLDER` commits of 1 GiB during a periodic checkpoint, and with `calls
// TRACE_FILE` small calls between two workers. An empty name means no trace.
#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

#include "scenario.hpp"

namespace {

namespace gw = gangway;

int count_members(gw::process_group& group) {
  std::array count{1};
  group.allreduce(count, gw::sum);
  return count[0];
}

void survive(gw::worker& worker, recovery::scenario plan) {
  gw::state<int> state;
  worker.elastic(state, [&](gw::process_group& group) {
    // The replacement may be quick enough to be in the second group.
    const bool is_first = state.commits() == 0;
    count_members(group);
    recovery::report(is_first ? "started" : "recovered", recovery::now_us());
    if (!is_first) return;
    state.commit();
    for (;; count_members(group)) plan.step(group.rank());
  });
}

template <class Work>
long ns_a_call(gw::process_group& group, int calls, Work work) {
  group.barrier();
  const long start = recovery::now_us();
  for (int call = 0; call < calls; ++call) work();
  group.barrier();
  return (recovery::now_us() - start) * 1000 / calls;
}

template <class Work>
long ns_of(Work work) {
  const auto start = gw::clock::now();
  work();
  return std::chrono::nanoseconds{gw::clock::now() - start}.count();
}

/// In turns with the least that a commit has to do: copy that many bytes, and hear from everybody. The best turn
/// counts.
void time_commits(gw::worker& worker, long bytes) {
  gw::state<std::vector<char>> state{std::vector<char>(bytes, 1)};
  const auto copy_and_allreduce = [&](gw::process_group& group) {
    // Each half over the other, since a fourth gigabyte for each worker is more than many machines have.
    char* const first = state->data();
    for (const long from : {0L, bytes / 2}) {
      std::memcpy(first + (bytes / 2 - from), first + from, bytes / 2);
      asm volatile("" ::: "memory");
    }
    count_members(group);
  };
  worker.elastic(state, [&](gw::process_group& group) {
    const int calls = bytes < (1 << 20) ? 10'000 : 1;
    long commit = std::numeric_limits<long>::max(), floor = commit;
    for (int turn = 0; turn < 5; ++turn) {
      commit = std::min(commit, ns_a_call(group, calls, [&] { state.commit(); }));
      floor = std::min(floor, ns_a_call(group, calls, [&] { copy_and_allreduce(group); }));
    }
    std::vector<long> samples(calls > 1 ? calls : 0);
    for (long& each : samples) each = ns_of([&] { state.commit(); });
    if (group.rank() != 0) return;
    worker.publish(fmt::format("commit={} floor={}\nsamples {}\n", commit, floor, fmt::join(samples, " ")));
  });
}

/// The slowest commit from when a periodic checkpoint is due until its file is there, and the median of those before.
void time_checkpoint(gw::worker& worker, const std::filesystem::path& folder) {
  constexpr std::chrono::seconds interval{8};
  gw::state<std::vector<char>> state{std::vector<char>(1L << 30, 1), {.folder = folder, .interval = interval}};
  const auto is_written = [&] {
    const std::filesystem::directory_iterator files{folder};
    return std::any_of(begin(files), end(files), [](auto& file) { return file.path().extension() == ".checkpoint"; });
  };
  const gw::deadline due{interval};
  worker.elastic(state, [&](gw::process_group& /*group*/) {
    state.commit();  // The first commit allocates its buffer.
    std::vector<long> before;
    long slowest = 0;
    while (slowest == 0 || !is_written()) {
      const long taken = ns_of([&] { state.commit(); });
      if (due.passed() && !before.empty()) {
        slowest = std::max(slowest, taken);
      } else {
        before.push_back(taken);
      }
    }
    std::ranges::sort(before);
    worker.publish(fmt::format("slowest={} usual={}\n", slowest, before[before.size() / 2]));
  });
}

/// Few enough for a trace to record them all.
void time_calls(gw::worker& worker) {
  worker.elastic([&](gw::process_group& group) {
    const auto call = [&] { count_members(group); };
    ns_a_call(group, 1000, call);
    const long ns = ns_a_call(group, 10'000, call);
    if (group.rank() == 0) worker.publish(fmt::format("call={}\n", ns));
  });
}

void report_agent(const gw::event& what) {
  if (what.name == "agent_started") recovery::report("agent", what.number("pid"));
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view timed = argc == 3 ? argv[1] : "";
  if (timed != "commit" && timed != "calls" && timed != "checkpoint" && argc != 4 && argc != 5) return 2;
  const int in_scenario = argc == 5 ? std::atoi(argv[4]) : recovery::workers;
  const int workers = timed == "calls" ? 2 : timed == "checkpoint" ? 1 : in_scenario;
  gw::job_options options{.start_workers = workers, .on_event = report_agent};
  if (timed == "calls") options.trace_file = argv[2];
  if (std::atoi(argv[1]) == SIGSTOP) options.heartbeat_timeout = recovery::heartbeat_timeout;
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost", workers},
                                                                    options};
  return job.run(argc, argv, [&](gw::worker& worker) {
    if (timed == "calls") return time_calls(worker);
    if (timed == "checkpoint") return time_checkpoint(worker, argv[2]);
    return timed == "commit" ? time_commits(worker, std::atol(argv[2])) : survive(worker, recovery::scenario{argv});
  });
}
