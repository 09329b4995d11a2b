// No process outlives a job. Here `elastic_subject` is its own driver, so that the driver can be killed too.

#include <array>
#include <csignal>
#include <sstream>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

#include "elastic/running_job.hpp"
#include "support/processes.hpp"

namespace {

/// Four workers on two hosts. By default each has a grandchild that has left its session, and delays the end by 3 s.
class foreground_job {
 public:
  support::scratch folder;
  gw::detail::child_process driver;
  std::string output;

  explicit foreground_job(const std::string& behavior = "grandchild", const std::string& another = "")
      : driver{{.program = GANGWAY_BIN_DIR "/elastic_subject",
                .arguments = {folder.path(), behavior, another},
                .output = gw::stream::pipe,
                .errors = gw::stream::merge}} {
    const std::size_t grandchildren = behavior == "grandchild" ? 4 : 0;
    while (pids("generation").size() < 4 || pids("grandchild").size() < grandchildren) REQUIRE(read_more());
    for (const int agent : pids("agent_started")) subreapers_.push_back(parent_of(agent));
  }

  /// The numbers that follow this word at the start of a line.
  std::vector<int> pids(std::string_view kind) const {
    std::vector<int> found;
    std::istringstream text{output.substr(0, output.rfind('\n'))};
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with(kind)) found.push_back(std::stoi(line.substr(kind.size())));
    }
    return found;
  }

  int subreaper() const { return subreapers_.front(); }

  void await_recovery() {
    while (std::ranges::max(pids("generation")) == 1) REQUIRE(read_more());
  }

  void await_another(const std::string& line) {
    for (const std::size_t seen = output.size(); output.find(line, seen) == std::string::npos;) REQUIRE(read_more());
  }

  gw::exit_status end() {
    while (read_more()) continue;
    const auto status = driver.wait(60s);
    REQUIRE(status);
    return *status;
  }

  void check_nothing_is_left(gw::deadline until) const {
    INFO(output);
    for (const auto& kind : {pids("agent_started"), pids("worker_started"), pids("grandchild"), subreapers_}) {
      for (const int pid : kind) CHECK(support::ends(pid, until));
    }
  }

 private:
  static int parent_of(int pid) {
    const std::string status = support::contents_of(fmt::format("/proc/{}/status", pid));
    return std::stoi(status.substr(status.find("PPid:") + 5));
  }

  bool read_more() {
    std::array<char, 4096> block{};
    INFO(output);
    REQUIRE(gw::detail::wait_for_any({pipe_.get()}, 60s));
    const auto count = ::read(pipe_.get(), block.data(), block.size());
    output.append(block.data(), std::max<ssize_t>(count, 0));
    return count > 0;
  }

  gw::detail::descriptor pipe_ = driver.take_output();
  std::vector<int> subreapers_;
};

TEST_CASE("nothing is left after SIGKILL to the driver, even with a frozen agent and worker") {
  foreground_job job;
  if (GENERATE(false, true)) {
    ::kill(job.pids("agent_started").front(), SIGSTOP);
    ::kill(job.pids("worker_started").back(), SIGSTOP);
  }
  job.driver.signal(SIGKILL);
  CHECK(job.end().signal == SIGKILL);
  job.check_nothing_is_left(30s);
}

TEST_CASE("a frozen driver's agents kill their workers and exit") {
  foreground_job job{"grandchild", "short-heartbeat-timeout"};
  job.driver.signal(SIGSTOP);
  job.check_nothing_is_left(30s);
}

TEST_CASE("after SIGKILL to any other process, the job succeeds and leaves nothing") {
  foreground_job job;
  SECTION("a worker") { ::kill(job.pids("worker_started").front(), SIGKILL); }
  SECTION("an agent") { ::kill(job.pids("agent_started").front(), SIGKILL); }
  SECTION("an agent's subreaper") { ::kill(job.subreaper(), SIGKILL); }
  job.await_recovery();
  job.folder.write("stop", "");
  CHECK(job.end().success());
  CHECK(is_right_answer(job.output.substr(job.output.rfind('\n', job.output.size() - 2) + 1)));
  job.check_nothing_is_left(0s);
}

TEST_CASE("a signal to the driver ends the job, with its reason") {
  const auto [signal, reason] = GENERATE(
      table<int, std::string>({{SIGTERM, "the job was preempted"}, {SIGINT, "the job was stopped by signal 2"}}));
  foreground_job job;
  job.driver.signal(signal);
  CHECK(job.end().code == (signal == SIGTERM ? 143 : 1));
  CHECK_CONTAINS(job.output, "gangway: " + reason);
  job.check_nothing_is_left(0s);
}

TEST_CASE("a repeated SIGTERM does not cut the grace period short") {
  foreground_job job{""};
  const auto hang_file = job.folder.write(fmt::format("hang-{}", job.pids("worker_started").front()), "");
  for (int signals = 0; signals < 10; ++signals) {
    job.await_another("hanging");
    job.driver.signal(SIGTERM);
  }
  std::filesystem::remove(hang_file);
  CHECK(job.end().code == 143);
  CHECK_CONTAINS(job.output, "gangway: the job was preempted");
}

TEST_CASE("interrupts end a driver whose output nobody reads") {
  foreground_job job;
  job.folder.write(fmt::format("chatter-{}", job.pids("worker_started").front()), "");
  job.await_another("chatter\n ");
  for (const gw::deadline until = 30s; !job.driver.wait(20ms) && !until.passed();) job.driver.signal(SIGINT);
  CHECK(job.driver.status() == gw::exit_status{.signal = SIGINT});
  job.check_nothing_is_left(30s);
}

TEST_CASE("a second job of processes in one program is refused") {
  foreground_job job{"twice"};
  job.folder.write("stop", "");
  job.end();
  CHECK_CONTAINS(job.output, "only one job of processes");
}

}  // namespace
