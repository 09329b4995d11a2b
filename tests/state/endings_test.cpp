// What worker processes leave on disk when their job ends.

#include <csignal>

#include <sys/syscall.h>

#include <gangway/elastic/state.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"
#include "support/running_program.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;

gw::command state_subject(const std::string& mode, const support::scratch& folder) {
  return {GANGWAY_BIN_DIR "/state_subject", {mode, folder.path()}};
}

int steps_saved_in(const support::scratch& folder) {
  gw::state<int> steps{0, {.folder = folder.path()}};
  gw::run_threads<gw::transport::inproc>(1, [&](gw::process_group& group) { steps.sync(group); });
  return *steps;
}

}  // namespace

TEST_CASE("a job saves its last commit when it finishes, reaches its failure limit or times out") {
  const std::string mode = GENERATE("finish", "throw", "timeout");
  const support::scratch folder;
  support::running_program job{state_subject(mode, folder)};
  const bool succeeded = job.finish().success();
  INFO(job.transcript());
  CHECK(succeeded == (mode == "finish"));
  CHECK(steps_saved_in(folder) == 7);
  if (!succeeded) return;

  support::running_program again{state_subject(mode, folder)};
  CHECK(again.finish().success());
  CHECK_CONTAINS(again.errors, "gangway: resuming from " + (folder / "commit-").string());
}

TEST_CASE("a finished job whose last checkpoint cannot be written runs to its end, and then fails") {
  const support::scratch scratch;
  support::running_program job{{GANGWAY_BIN_DIR "/state_subject", {"lose-folder", scratch / "saved"}}};
  CHECK(job.finish().code == 1);
  CHECK_CONTAINS(job.errors, "the work has finished, but its last checkpoint was not written");
  CHECK_CONTAINS(job.output, "after the work");
  CHECK_CONTAINS(job.output, "the result");
}

TEST_CASE("workers that hang in the program's code save their last commit when the driver is stopped or killed") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const support::scratch folder;
  support::running_program job{state_subject("hang", folder)};
  std::vector<gw::detail::descriptor> workers;
  for (const std::size_t line : {1, 2}) {
    const pid_t pid = support::pid_after(job.await_output("committed by", line), "committed by ");
    workers.emplace_back(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  }
  job.signal(signal);
  job.finish();
  for (const auto& worker : workers) gw::detail::wait_for_any({worker.get()}, std::chrono::minutes{1});
  INFO(job.transcript());
  CHECK(steps_saved_in(folder) == 7);
}

TEST_CASE("a worker flushes the streams of main, runs nothing that follows, and exits with its own status") {
  const std::string mode = GENERATE("plain", "ranks", "thread", "catch", "catch-return", "catch-exit", "noexcept");
  const support::scratch folder;
  support::running_program job{state_subject("log-" + mode, folder)};
  const bool succeeded = job.finish().success();
  INFO(mode << ": " << job.transcript());
  CHECK(succeeded);
  CHECK(support::contents_of(folder / "log") == "line\nline\nafter\n");
}
