// The command while its workers are killed, frozen, added and withdrawn. A `read_gate` keeps the job from finishing
// before the fault has taken effect. GANGWAY_FAULT_RUNS sets the number of runs with kills.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <random>
#include <set>
#include <string>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/metadata.hpp>

#include "graph/read_gate.hpp"
#include "graph/watched_command.hpp"
#include "support/catch.hpp"
#include "support/processes.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

using event = watched_command::event;

/// A job that takes many commits, and what it prints without faults.
struct long_job {
  arguments given;
  std::vector<std::filesystem::path> input;  ///< The files that make up its work items, in order.
  std::string answer = output_of(given);
};

const scratch& graph() {
  static const scratch folder;
  if (!exists(folder / "parts")) {
    output_of({"generate", "--dataset", folder.path(), "--nodes", "100003", "--edges", "2000000", "--chunks", "30"});
    output_of({"partition", "--dataset", folder.path(), "--parts", folder / "parts", "-k", "7", "--method", "random"});
  }
  return folder;
}

const long_job& cut() {
  static const long_job job = [] {
    std::vector<std::filesystem::path> chunks;
    for (const auto& type : gangway::read_dataset(graph().path()).edge_types) {
      chunks.insert(chunks.end(), type.chunks.begin(), type.chunks.end());
    }
    return long_job{on_dataset("cut", graph().path()) + arguments{"--json"}, chunks};
  }();
  return job;
}

const long_job& lookup() {
  static const long_job job = [] {
    // Zeros in front make many work items of few IDs.
    std::string ids;
    for (int line = 0; line < 2'400'000; ++line) ids += fmt::format("{:014}\n", std::int64_t{line} * 7919 % 100'003);
    const auto file = graph().write("ids", ids);
    return long_job{on_dataset("lookup", graph().path()) + arguments{"--ids", file}, {file}};
  }();
  return job;
}

bool is_lookup_stage(const event& progress) { return progress["stage"].text().starts_with("Looking up"); }

/// One run of a job, held at a gate, and the faults that a test has injected.
class faulty_run : public read_gate, public watched_command {
 public:
  faulty_run(const long_job& job, const arguments& flags, int gate_percent)
      : read_gate{job.input, gate_percent}, watched_command{gated_program, job.given + flags}, job_{job} {}

  /// The members' pids by rank, once they have committed `percent` of the work. That must be a round before the gate.
  numbers members_at(int percent) {
    auto members = numbers_in(expect("generation_ready")["pids"]);
    expect("progress", [&](const event& now) {
      return is_lookup_stage(now) && 100 * now["done"].integer() >= percent * now["total"].integer();
    });
    return members;
  }

  void signal_worker(std::int64_t pid, int signal = SIGKILL) {
    victims_.insert(pid);
    ::kill(static_cast<pid_t>(pid), signal);
  }

  /// Moves the gate in small steps until an event comes, for changes that take effect only at a commit. The steps get
  /// slower, so that the work lasts on a slow machine too.
  void advance_until(std::string_view name, const event_filter& is_wanted = nullptr) {
    for (std::chrono::milliseconds step{40}; percent() < 100; step += step / 4) {
      move_to(percent() + 2);
      if (next(name, is_wanted, std::min(step, std::chrono::milliseconds{5000}))) return;
    }
    expect(name, is_wanted);
  }

  void advance_until_size(int size) {
    advance_until("generation_ready", [&](const event& ready) { return ready["size"].integer() == size; });
  }

  /// Opens the gate once the driver has seen each loss, and checks what must hold for every run.
  void finish_and_check() {
    while (!std::ranges::includes(pids_in("worker_lost"), victims_)) expect("worker_lost");
    open();
    const auto& [status, output, errors] = result();
    INFO(transcript());
    REQUIRE(status.success());
    REQUIRE((output == job_.answer));
    check_no_commit_is_lost();
    for (const event& started : events("worker_started")) CHECK(ends(static_cast<pid_t>(started["pid"].integer())));

    const auto groups = events("generation_ready");
    const auto last = numbers_in(groups.back()["pids"]);
    const auto left = pids_in("worker_left");
    CHECK(pids_in("worker_lost") == victims_);
    for (const auto pid : victims_) CHECK(std::ranges::count(last, pid) == 0);
    for (const auto pid : numbers_in(groups.front()["pids"])) {
      if (!victims_.contains(pid) && !left.contains(pid)) CHECK(std::ranges::count(last, pid) == 1);
    }
  }

 private:
  std::set<std::int64_t> pids_in(std::string_view name) const {
    std::set<std::int64_t> pids;
    for (const event& each : events(name)) pids.insert(each["pid"].integer());
    return pids;
  }

  /// Progress is reported after commits. If it never decreases, only uncommitted work was repeated.
  void check_no_commit_is_lost() const {
    auto reports = events("progress");
    std::erase_if(reports, std::not_fn(is_lookup_stage));
    std::ranges::sort(reports, {}, [](const event& report) {
      return std::pair{report["generation"].integer(), report["done"].integer()};
    });
    CHECK(reports.size() > 5);
    CHECK(std::ranges::is_sorted(reports, {}, [](const event& report) { return report["done"].integer(); }));
  }

  const long_job& job_;
  std::set<std::int64_t> victims_;
};

enum kill_plan { any_one, rank_0, two_at_once, during_start_up, during_regrouping, plans };

void kill_workers(faulty_run& run, int plan, std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  if (plan == during_start_up) {
    for (int skipped = below(4); skipped > 0; --skipped) run.expect("worker_started");
    const auto victim = run.expect("worker_started")["pid"].integer();
    if (below(2) == 0) run.expect("generation_forming");
    return run.signal_worker(victim);
  }
  auto members = run.members_at(below(60));
  if (plan != rank_0) std::ranges::shuffle(members, random);
  run.signal_worker(members[0]);
  if (plan == during_regrouping) {
    run.expect("generation_revoked");
    run.move_to(100);  // Survivors that wait at the gate could not regroup.
    if (below(2) == 0) run.expect("generation_forming");
  }
  if (plan == during_regrouping || plan == two_at_once) run.signal_worker(members[1]);
}

void survive_kills(const long_job& job, int runs) {
  for (int seed = 0; seed < runs; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    // With a minimum of 2 the survivors continue at once, and with 4 they wait for replacements.
    faulty_run run{
        job, {"-n", "4", "--min-np", random() % 2 == 0 ? "2" : "4", "--transport", transports[1 + seed % 3]}, 75};
    kill_workers(run, seed % plans, random);
    run.finish_and_check();
  }
}

int runs_or(int otherwise) {
  const char* asked = std::getenv("GANGWAY_FAULT_RUNS");
  if (asked != nullptr) return std::stoi(asked);
  return std::getenv("GANGWAY_FEWER_RUNS") != nullptr ? 2 : otherwise;
}

void write_hostfile(const std::filesystem::path& file, int slots) {
  gangway::detail::write_file(file, fmt::format("localhost slots={}\n", slots));
}

}  // namespace

TEST_CASE("cut gives the same answer when workers are killed") { survive_kills(cut(), runs_or(3 * plans)); }

TEST_CASE("cut counts the same halos when workers are killed") {
  survive_kills({cut().given + arguments{"--halos"}, cut().input}, runs_or(2));
}

TEST_CASE("lookup prints each answer once when workers are killed") { survive_kills(lookup(), runs_or(plans)); }

TEST_CASE("a frozen worker is dropped") {
  faulty_run run{cut(), {"-n", "3", "--min-np", "2", "--heartbeat-timeout", "8"}, 75};
  run.signal_worker(run.members_at(20)[0], SIGSTOP);
  run.finish_and_check();
}

TEST_CASE("the job grows from 2 workers to 6") {
  const scratch folder;
  write_hostfile(folder / "hosts", 2);
  faulty_run run{
      GENERATE(true, false) ? cut() : lookup(), {"-n", "2", "--max-np", "6", "--hostfile", folder / "hosts"}, 10};
  run.members_at(1);
  write_hostfile(folder / "hosts", 6);
  run.expect("hosts_changed");
  run.advance_until_size(6);
  run.finish_and_check();
}

TEST_CASE("the job waits below its minimum, and continues when the slots return") {
  const scratch folder;
  write_hostfile(folder / "hosts", 4);
  faulty_run run{cut(), {"-n", "4", "--min-np", "3", "--hostfile", folder / "hosts"}, 10};
  run.members_at(1);
  write_hostfile(folder / "hosts", 2);
  run.expect("hosts_changed");
  run.advance_until("worker_left");
  run.expect("waiting_for_workers");
  write_hostfile(folder / "hosts", 4);
  run.expect("hosts_changed");
  run.advance_until_size(4);
  run.finish_and_check();
}

TEST_CASE("a job that loses all its workers fails, and prints no part of the answer") {
  faulty_run run{lookup(), {"-n", "1"}, 75};
  run.signal_worker(run.members_at(10)[0]);
  const auto& [status, output, errors] = run.result();
  INFO(run.transcript());
  CHECK(status.shell_code() == 1);
  CHECK(output.empty());
  CHECK_CONTAINS(errors, "the state is lost");
}
