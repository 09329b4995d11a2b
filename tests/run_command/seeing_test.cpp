// The summary, the trace, and the standard streams in place of files.
#include <csignal>

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/os/spawn.hpp>

#include "gangway_command.hpp"
#include "support/scratch.hpp"
#include "support/trace.hpp"

using namespace support;

namespace {

/// In `script`, `$0` is the command.
gangway::command_result outcome_of_script(const std::string& script) {
  return gangway::detail::run_command({.program = "sh", .arguments = {"-c", script, gangway_path}},
                                      std::chrono::minutes{2});
}

}  // namespace

TEST_CASE("a job that has regrouped is summed up, and a quiet one only if asked") {
  const scratch folder;
  running_program job{job_of({"--trace", folder / "trace.json"},
                             shell("[ $TORCHELASTIC_RESTART_COUNT = 1 ] && exit; echo pid=$$; exec sleep 600"))};
  job.await_event("generation_ready");
  const pid_t victim = pid_after(job.await_output("pid="), "pid=");
  ::kill(victim, SIGKILL);
  require_exit(job, 0);
  CHECK_CONTAINS(job.errors, "gangway: the job finished after ");
  CHECK_CONTAINS(job.errors, ": 2 generations, 1 worker lost or failed, ");
  CHECK_CONTAINS(job.errors, fmt::format("\n  lost: rank 0 (pid {} on localhost) was killed by signal 9", victim));
  CHECK(trace{contents_of(folder / "trace.json")}.find("driver", "time lost").at(0).has("killed by signal 9"));

  CHECK(outcome_of({"run", "true"}).errors.empty());
  CHECK_CONTAINS(outcome_of({"run", "--verbose", "true"}).errors, ": 1 generation, 0 workers lost or failed, ");
}

TEST_CASE("the trace or the events have the standard output to themselves") {
  const auto traced = outcome_of({"run", "--trace", "-", "echo", "hello"});
  CHECK(trace{traced.output}.find("driver", "job_finished").size() == 1);
  CHECK(traced.errors == "[0]<stdout>:hello\n");
  const auto logged = outcome_of({"run", "--events", "-", "echo", "hello"});
  CHECK(logged.output.starts_with(R"({"time":)"));
  CHECK(logged.errors == "[0]<stdout>:hello\n");
  CHECK_CONTAINS(outcome_of({"run", "--events", "-", "--trace", "-", "true"}).errors, "cannot share a file");
}

TEST_CASE("a hostfile may be the standard input, which brings no more hosts later") {
  CHECK(outcome_of_script(R"(echo a:2 | "$0" hosts --hostfile -)").output == "HOST  SLOTS  RANKS\na     2      0-1\n");
  CHECK(outcome_of_script(R"(echo localhost:2 | "$0" run --no-prefix --hostfile - printenv WORLD_SIZE)").output ==
        "2\n2\n");
  CHECK_CONTAINS(outcome_of_script(R"(echo localhost:1 | "$0" run -n 2 --hostfile - true)").errors,
                 "2 slots are needed, but the hosts have 1");
}

TEST_CASE("a closed pipe on the standard output is an error") {
  const std::string arguments = GENERATE("--help", "--version", "run --help", "hosts", "run --trace - true");
  auto [reading, writing] = gangway::detail::make_pipe();
  reading = {};
  const auto result = gangway::detail::run_command(
      {.program = "sh", .arguments = {"-c", R"("$0" $1 >&3)", gangway_path, arguments}, .descriptors = {writing.get()}},
      std::chrono::minutes{2});
  CHECK(result.status.shell_code() == 1);
  CHECK_CONTAINS(result.errors, "gangway: cannot write the standard output: Broken pipe\n");
}

TEST_CASE("hosts lists only the flags that bear on it, and accepts all of a job's") {
  const std::string help = outcome_of({"hosts", "--help"}).output;
  CHECK_CONTAINS(help, "--hostfile");
  for (const char* flag : {"--trace", "--ssh-port", "--reset-limit", "--transport"}) {
    CHECK(help.find(flag) == std::string::npos);
  }
  CHECK(outcome_of({"hosts", "--reset-limit", "3", "--transport", "tcp"}).status.success());
}
