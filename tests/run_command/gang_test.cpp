// Programs that do not use the library: restarts, signals and cleanup.
#include <csignal>
#include <filesystem>

#include "gangway_command.hpp"
#include "support/processes.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

/// Waits for a gang of `idle_worker` with this size and restart count. Returns the pids by rank.
std::vector<pid_t> await_gang(running_program& job, int size, int start) {
  std::vector<pid_t> pids(size);
  for (int rank = 0; rank < size; ++rank) {
    pids[rank] = pid_after(job.await_output(fmt::format("rank={} size={} start={} ", rank, size, start)), "pid=");
  }
  return pids;
}

/// An idle shell. It blocks in `wait`, because a shell defers traps while a foreground command runs.
words shell_with_traps(const std::string& traps) {
  return shell(traps + "; echo ready; while :; do sleep 600 & wait; done");
}

}  // namespace

TEST_CASE("a lost worker restarts the whole gang") {
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  running_program job{job_command({"-n", "3", "--heartbeat-timeout", signal == SIGSTOP ? "8" : "60"}, idle_worker)};
  const auto first = await_gang(job, 3, 0);
  ::kill(first[1], signal);
  await_gang(job, 3, 1);
  for (const pid_t pid : first) CHECK(ends(pid));
  const std::string loss = job.await_event("worker_lost");
  CHECK(number_after(loss, R"("rank":)") == 1);
  CHECK(number_after(loss, R"("pid":)") == first[1]);
  CHECK_CONTAINS(job.await_error("gangway: "), "rank 1");
}

TEST_CASE("--no-replace restarts the gang without the lost worker, and --drop-hosts-whole without its host") {
  words flags{"-H", "127.0.0.2:2,127.0.0.3:2", "--no-replace"};
  const bool whole = GENERATE(false, true);
  if (whole) flags.emplace_back("--drop-hosts-whole");
  running_program job{job_command(flags, idle_worker)};
  ::kill(await_gang(job, 4, 0)[0], SIGKILL);
  CHECK_CONTAINS(job.await_output("start=1"), whole ? "size=2" : "size=3");
}

TEST_CASE("editing the hostfile resizes the gang") {
  const scratch folder;
  const auto hosts = folder.write("hosts", "127.0.0.2 slots=1\n");
  running_program job{job_command({"--hostfile", hosts}, idle_worker)};
  await_gang(job, 1, 0);
  rename(folder.write("next", "127.0.0.2 slots=1\r\n127.0.0.3 slots=2\r\n"), hosts);
  const auto grown = await_gang(job, 3, 1);
  rename(folder.write("next", "127.0.0.3:2\n"), hosts);
  await_gang(job, 2, 2);
  for (const pid_t pid : grown) CHECK(ends(pid));
}

TEST_CASE("a program that always fails ends the job, and the error names its failure first") {
  const bool limited = GENERATE(true, false);
  running_program job{
      job_command(limited ? words{"-n", "2", "--reset-limit", "1", "--grace-period", "1"} : words{"-n", "2"},
                  shell("[ $RANK = 0 ] && exec sleep 600; echo no such dataset >&2; exit 3"))};
  require_exit(job, 1);
  CHECK(job.errors.starts_with("[1]<stderr>:no such dataset\n"));
  CHECK(running_program::lines_with(job.errors, ">:no such dataset").size() == (limited ? 2 : 5));
  CHECK(job.errors.ends_with("\n  its last lines:\n    no such dataset\n"));
  const std::string last_line = running_program::lines_with(job.errors, "gangway: ").back();
  CHECK_CONTAINS(last_line.substr(0, last_line.find(';')), "exited with status 3");
  CHECK_CONTAINS(last_line, limited ? "reset limit of 1" : "the program failed 5 times in a row");
}

TEST_CASE("a worker that exits with 0 early causes no restart") {
  running_program job{
      job_command({"-n", "2"}, shell("[ $RANK = 0 ] && exit; trap 'exit 0' USR1; echo ready; sleep 600 & wait"))};
  job.await_output("ready");
  job.await_event("worker_exited");
  job.signal(SIGUSR1);
  require_exit(job, 0);
  CHECK(job.events_named("worker_started").size() == 2);
}

TEST_CASE("a signal that ends the job reaches every worker") {
  const auto [number, name] = GENERATE(std::pair{SIGTERM, "TERM"}, std::pair{SIGINT, "INT"}, std::pair{SIGHUP, "HUP"},
                                       std::pair{SIGQUIT, "QUIT"});
  running_program job{
      job_command({"-H", "127.0.0.2,127.0.0.3"}, shell_with_traps(fmt::format("trap 'echo saved; exit' {}", name)))};
  job.await_output("ready", 2);
  job.signal(number);
  require_exit(job, number == SIGTERM ? 143 : 1);
  CHECK(running_program::lines_with(job.output, "saved").size() == 2);
  CHECK(job.events_named("worker_started").size() == 2);
}

TEST_CASE("SIGUSR1 and SIGUSR2 are forwarded without ending the job") {
  running_program job{job_command({"-n", "2"}, shell_with_traps("trap 'echo first' USR1; trap 'exit 0' USR2"))};
  job.await_output("ready", 2);
  job.signal(SIGUSR1);
  job.await_output("first", 2);
  job.signal(SIGUSR2);
  require_exit(job, 0);
}

TEST_CASE("a worker that ignores SIGTERM is killed after the grace period, or at SIGINT") {
  const bool twice = GENERATE(false, true);
  running_program job{job_command({"--grace-period", twice ? "600" : "0.2"}, shell_with_traps("trap 'echo no' TERM"))};
  job.await_output("ready");
  job.signal(SIGTERM);
  if (twice) {
    job.await_output("no");
    job.signal(SIGINT);
  }
  require_exit(job, 143);
  CHECK(number_after(job.await_event("worker_exited"), R"("status":)") == 128 + SIGKILL);
}

TEST_CASE("SIGKILL to the command kills all descendants, even a grandchild in its own session") {
  running_program job{job_command({"-H", "127.0.0.2,127.0.0.3"},
                                  shell("setsid sh -c 'echo pid=$$; exec sleep 600' & echo pid=$$; exec sleep 600"))};
  std::vector<pid_t> pids;
  for (int n = 1; n <= 4; ++n) pids.push_back(pid_after(job.await_output("pid=", n), "pid="));
  for (int n = 1; n <= 2; ++n) pids.push_back(pid_after(job.await_event("agent_started", n), R"("pid":)"));
  job.signal(SIGKILL);
  for (const pid_t pid : pids) CHECK(ends(pid));
}
