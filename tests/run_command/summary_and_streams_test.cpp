// The summary, the trace, and `-` as a file name.
#include <csignal>

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/os/spawn.hpp>

#include "gangway_command.hpp"
#include "support/scratch.hpp"
#include "support/trace.hpp"

using namespace support;

namespace {

/// Runs a shell script in which `$0` is the gangway command.
gangway::command_result run_script(const std::string& script) {
  return gangway::detail::run_command({.program = "sh", .arguments = {"-c", script, gangway_path}},
                                      std::chrono::minutes{2});
}

}  // namespace

TEST_CASE("the summary is printed after a regrouping, and otherwise only with --verbose") {
  const scratch folder;
  running_program job{job_command({"--trace", folder / "trace.json"},
                                  shell("[ $TORCHELASTIC_RESTART_COUNT = 1 ] && exit; echo pid=$$; exec sleep 600"))};
  job.await_event("generation_ready");
  const pid_t victim = pid_after(job.await_output("pid="), "pid=");
  ::kill(victim, SIGKILL);
  require_exit(job, 0);
  CHECK_CONTAINS(job.errors, "gangway: the job finished after ");
  CHECK_CONTAINS(job.errors, ": 2 generations, 1 worker lost or failed, ");
  CHECK_CONTAINS(job.errors, fmt::format("\n  lost: rank 0 (pid {} on localhost) was killed by signal 9", victim));
  CHECK(trace{contents_of(folder / "trace.json")}.find("driver", "time lost").at(0).has("killed by signal 9"));

  CHECK(run_to_end({"run", "true"}).errors.empty());
  CHECK_CONTAINS(run_to_end({"run", "--verbose", "true"}).errors, ": 1 generation, 0 workers lost or failed, ");
}

TEST_CASE("with --trace - or --events -, worker output goes to standard error") {
  const auto traced = run_to_end({"run", "--trace", "-", "echo", "hello"});
  CHECK(trace{traced.output}.find("driver", "job_finished").size() == 1);
  CHECK(traced.errors == "[0]<stdout>:hello\n");
  const auto logged = run_to_end({"run", "--events", "-", "echo", "hello"});
  CHECK(logged.output.starts_with(R"({"time":)"));
  CHECK(logged.errors == "[0]<stdout>:hello\n");
  CHECK_CONTAINS(run_to_end({"run", "--events", "-", "--trace", "-", "true"}).errors, "cannot share a file");
}

TEST_CASE("--hostfile - reads a fixed host list from standard input") {
  CHECK(run_script(R"(echo a:2 | "$0" hosts --hostfile -)").output == "HOST  SLOTS  RANKS\na     2      0-1\n");
  CHECK(run_script(R"(echo localhost:2 | "$0" run --no-prefix --hostfile - printenv WORLD_SIZE)").output == "2\n2\n");
  CHECK_CONTAINS(run_script(R"(echo localhost:1 | "$0" run -n 2 --hostfile - true)").errors,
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

TEST_CASE("hosts --help lists only the relevant flags, but hosts accepts all job flags") {
  const std::string help = run_to_end({"hosts", "--help"}).output;
  CHECK_CONTAINS(help, "--hostfile");
  for (const char* flag : {"--trace", "--ssh-port", "--reset-limit", "--transport"}) {
    CHECK(help.find(flag) == std::string::npos);
  }
  CHECK(run_to_end({"hosts", "--reset-limit", "3", "--transport", "tcp"}).status.success());
}
