// The real command while its workers are killed, frozen, added and withdrawn. GANGWAY_FAULT_RUNS sets the number of
// runs with kills that have to count.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <random>
#include <set>
#include <string>

#include <gangway/core/detail/os/atomic_file.hpp>

#include "graph/watched_command.hpp"
#include "support/catch.hpp"
#include "support/processes.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

using event = watched_command::event;

/// A job that takes many commits, and what it prints when nothing disturbs it.
struct long_job {
  arguments given;
  std::string answer = output_of(given);
};

const scratch& graph() {
  static const scratch folder;
  if (!exists(folder / "parts")) {
    output_of({"generate", "--dataset", folder.path(), "--nodes", "100003", "--edges", "4000000", "--chunks", "30"});
    output_of({"partition", "--dataset", folder.path(), "--parts", folder / "parts", "-k", "7"});
  }
  return folder;
}

const long_job& cut() {
  static const long_job job{on_dataset("cut", graph().path()) + arguments{"--json"}};
  return job;
}

const long_job& lookup() {
  static const long_job job = [] {
    std::string every_id;
    for (int id = 0; id < 100'003; ++id) every_id += std::to_string(id * 7919 % 100'003) + '\n';
    std::string ids;
    for (int copies = 0; copies < 60; ++copies) ids += every_id;
    return long_job{on_dataset("lookup", graph().path()) + arguments{"--ids", graph().write("ids", ids)}};
  }();
  return job;
}

bool is_at_work(const event& progress) { return progress["stage"].text().starts_with("Looking up"); }

/// One run, and what a test has done to it.
class trial : public watched_command {
 public:
  trial(const long_job& job, const arguments& flags) : watched_command{job.given + flags}, job_{job} {}

  /// The members by rank, once they have committed `percent` of the work. Throws `too_late` if the job ends first.
  numbers members_at(int percent) {
    auto members = numbers_in(expect("generation_ready")["pids"]);
    expect("progress", [&](const event& now) {
      return is_at_work(now) && 100 * now["done"].integer() >= percent * now["total"].integer();
    });
    return members;
  }

  struct too_late {};

  event expect(std::string_view name, const std::function<bool(const event&)>& is_wanted = nullptr) {
    const auto found = await(name, is_wanted);
    if (!found) throw too_late{};
    return *found;
  }

  void expect_size(int size) {
    expect("generation_ready", [&](const event& ready) { return ready["size"].integer() == size; });
  }

  void strike(std::int64_t pid, int signal = SIGKILL) {
    victims_.insert(pid);
    ::kill(static_cast<pid_t>(pid), signal);
  }

  /// Keeps the job where it is until discovery has seen a change of the hostfile.
  void change_hosts(const std::filesystem::path& hostfile, int slots, std::int64_t member) {
    ::kill(static_cast<pid_t>(member), SIGSTOP);
    gangway::detail::write_file(hostfile, fmt::format("localhost slots={}\n", slots));
    expect("hosts_changed");
    ::kill(static_cast<pid_t>(member), SIGCONT);
  }

  /// Checks what has to hold of every run. True if each victim was lost before the result.
  bool check() {
    const auto& [status, output, errors] = result();
    INFO(transcript());
    REQUIRE(status.success());
    REQUIRE((output == job_.answer));
    check_no_commit_is_lost();
    for (const event& started : events("worker_started")) CHECK(ends(static_cast<pid_t>(started["pid"].integer())));

    const auto groups = events("generation_ready");
    const auto last = numbers_in(groups.back()["pids"]);
    const auto lost = pids_in("worker_lost");
    const auto left = pids_in("worker_left");
    CHECK(std::ranges::includes(victims_, lost));
    for (const auto pid : numbers_in(groups.front()["pids"])) {
      if (!victims_.contains(pid) && !left.contains(pid)) CHECK(std::ranges::count(last, pid) == 1);
    }
    return lost == victims_ && std::ranges::none_of(last, [&](auto pid) { return victims_.contains(pid); });
  }

 private:
  std::set<std::int64_t> pids_in(std::string_view name) const {
    std::set<std::int64_t> pids;
    for (const event& each : events(name)) pids.insert(each["pid"].integer());
    return pids;
  }

  /// Progress is told at each commit. So if it never falls, only work since the last commit was done again.
  void check_no_commit_is_lost() const {
    auto reports = events("progress");
    std::erase_if(reports, std::not_fn(is_at_work));
    std::ranges::sort(reports, {}, [](const event& report) {
      return std::pair{report["generation"].integer(), report["done"].integer()};
    });
    CHECK(reports.size() > 5);
    CHECK(std::ranges::is_sorted(reports, {}, [](const event& report) { return report["done"].integer(); }));
  }

  const long_job& job_;
  std::set<std::int64_t> victims_;
};

/// A job may finish before the fault reaches it. Its answer is checked all the same, but it does not count.
void run_until_one_counts(const long_job& job, const std::function<arguments()>& flags,
                          const std::function<void(trial&)>& disturb) {
  for (int tries = 0; tries < 20; ++tries) {
    trial run{job, flags()};
    try {
      disturb(run);
      if (run.check()) return;
    } catch (const trial::too_late&) {
      run.check();
    }
  }
  FAIL("no fault came before the result");
}

enum kill_plan { any_one, rank_0, two_at_once, during_start_up, during_regrouping, plans };

void kill_workers(trial& run, int plan, std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  if (plan == during_start_up) {
    for (int skipped = below(4); skipped > 0; --skipped) run.expect("worker_started");
    const auto victim = run.expect("worker_started")["pid"].integer();
    if (below(2) == 0) run.expect("generation_forming");
    return run.strike(victim);
  }
  auto members = run.members_at(below(70));
  if (plan != rank_0) std::ranges::shuffle(members, random);
  run.strike(members[0]);
  if (plan == during_regrouping) run.expect(below(2) == 0 ? "generation_revoked" : "generation_forming");
  if (plan == during_regrouping || plan == two_at_once) run.strike(members[1]);
}

void survive_kills(const long_job& job, int runs) {
  for (int seed = 0; seed < runs; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    // With a minimum of 2 the survivors go on at once, and with 4 they wait for replacements.
    const auto flags = [&] {
      return arguments{"-n", "4", "--min-np", random() % 2 == 0 ? "2" : "4", "--transport", transports[1 + seed % 3]};
    };
    run_until_one_counts(job, flags, [&](trial& run) { kill_workers(run, seed % plans, random); });
  }
}

int runs_or(int otherwise) {
  const char* asked = std::getenv("GANGWAY_FAULT_RUNS");
  if (asked != nullptr) return std::stoi(asked);
  return std::getenv("GANGWAY_FEWER_RUNS") != nullptr ? 2 : otherwise;
}

}  // namespace

TEST_CASE("cut gives the undisturbed answer when workers are killed") { survive_kills(cut(), runs_or(3 * plans)); }

TEST_CASE("halos come out the same when workers are killed") {
  survive_kills({cut().given + arguments{"--halos"}}, runs_or(2));
}

TEST_CASE("lookup prints each answer once when workers are killed") { survive_kills(lookup(), runs_or(plans)); }

TEST_CASE("a frozen worker is dropped") {
  const auto flags = [] { return arguments{"-n", "3", "--min-np", "2", "--heartbeat-timeout", "8"}; };
  run_until_one_counts(cut(), flags, [](trial& run) { run.strike(run.members_at(20)[0], SIGSTOP); });
}

TEST_CASE("the job grows from 2 workers to 6") {
  const scratch folder;
  const auto flags = [&] {
    return arguments{"-n", "2", "--max-np", "6", "--hostfile", folder.write("hosts", "localhost slots=2\n")};
  };
  run_until_one_counts(GENERATE(true, false) ? cut() : lookup(), flags, [&](trial& run) {
    run.change_hosts(folder / "hosts", 6, run.members_at(1)[0]);
    run.expect_size(6);
  });
}

TEST_CASE("the job waits below its minimum, and goes on when the slots return") {
  const scratch folder;
  const auto flags = [&] {
    return arguments{"-n", "4", "--min-np", "3", "--hostfile", folder.write("hosts", "localhost slots=4\n")};
  };
  run_until_one_counts(cut(), flags, [&](trial& run) {
    run.change_hosts(folder / "hosts", 2, run.members_at(1)[0]);
    run.expect("waiting_for_workers");
    gangway::detail::write_file(folder / "hosts", "localhost slots=4\n");
    run.expect_size(4);
  });
}

TEST_CASE("a job that loses all its workers fails, and prints no part of the answer") {
  for (int tries = 0; tries < 20; ++tries) {
    trial run{lookup(), {"-n", "1"}};
    run.strike(run.members_at(10)[0]);
    const auto& [status, output, errors] = run.result();
    INFO(run.transcript());
    if (!status.success()) {
      CHECK(output.empty());
      CHECK_CONTAINS(errors, "the state is lost");
      return;
    }
    REQUIRE((output == lookup().answer));
  }
  FAIL("no fault came before the result");
}
