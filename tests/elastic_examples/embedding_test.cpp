// Checks with strace that an embedded driver or worker never forks, executes, handles a signal or prints.
#include <string>
#include <vector>

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/elastic/driver.hpp>

#include "support/catch.hpp"
#include "support/running_program.hpp"
#include "support/scratch.hpp"

using namespace support;
using namespace std::chrono_literals;

namespace {

constexpr const char* service = GANGWAY_BIN_DIR "/example_embedded_service";

struct trace {
  gangway::command_result result;
  std::string calls;
};

trace traced(const scratch& folder, const std::vector<std::string>& program) {
  gangway::command strace{.program = "strace",
                          .arguments = {"-f", "-o", folder / "trace", "-e", "trace=%process,rt_sigaction"}};
  strace.arguments.insert(strace.arguments.end(), program.begin(), program.end());
  strace.environment["GANGWAY_SECRET_FILE"] = folder / "secret";
  const std::string no_handlers = "handle_segv=0:handle_sigbus=0:handle_sigfpe=0";
  strace.environment["ASAN_OPTIONS"] = "detect_leaks=0:" + no_handlers;
  strace.environment["TSAN_OPTIONS"] = no_handlers;
  auto result = gangway::detail::run_command(strace, 2min);
  return {std::move(result), contents_of(folder / "trace")};
}

bool can_trace() {
  try {
    return traced(scratch{}, {"true"}).result.status.success();
  } catch (const gangway::error&) {
    return false;
  }
}

struct process_side_effects {
  std::size_t forks = 0, execs = 0, handlers = 0;

  explicit process_side_effects(const std::string& calls) {
    const auto count = [&](const char* part, const char* unless) {
      return std::ranges::count_if(running_program::lines_with(calls, part),
                                   [&](const std::string& line) { return line.find(unless) == std::string::npos; });
    };
    forks = count("fork(", "\n") + count(" clone(", "CLONE_THREAD") + count(" clone3(", "CLONE_THREAD");
    execs = count(" execve(", "\n") + count(" execveat(", "\n") - 1;  // The first is the program's own start.
    // The C library reserves one signal, and installs its handler when the first thread starts.
    handlers = count(", {sa_handler=", "SIGRT_1") - count(", NULL, {sa_handler=", "SIGRT_1");
  }
};

void check_no_side_effects(const trace& seen) {
  INFO(seen.calls << seen.result.errors);
  CHECK(seen.result.status.success());
  CHECK(seen.result.output.empty());
  CHECK(seen.result.errors.empty());
  const process_side_effects found{seen.calls};
  CHECK(found.forks == 0);
  CHECK(found.execs == 0);
  CHECK(found.handlers == 0);
}

}  // namespace

TEST_CASE("the trace shows a program that forks, executes and handles a signal") {
  SKIP_UNLESS(can_trace(), "strace is missing or not allowed");
  const process_side_effects found{traced(scratch{}, {"/bin/sh", "-c", "trap : INT; /bin/true; :"}).calls};
  CHECK(found.forks == 1);
  CHECK(found.execs == 1);
  CHECK(found.handlers > 0);
}

TEST_CASE("a service that hosts a job starts no process, handles no signal and prints nothing") {
  SKIP_UNLESS(can_trace(), "strace is missing or not allowed");
  check_no_side_effects(traced(scratch{}, {service}));
}

TEST_CASE("a service that joins a job starts no process, handles no signal and prints nothing") {
  SKIP_UNLESS(can_trace(), "strace is missing or not allowed");
  const scratch folder;
  const gangway::driver driver{{.min_workers = 2}, gangway::secret::from_file(folder / "secret")};
  const running_program partner{{.program = service,
                                 .arguments = {driver.address()},
                                 .environment = {{"GANGWAY_SECRET_FILE", folder / "secret"}}}};
  check_no_side_effects(traced(folder, {service, driver.address()}));
  const auto result = driver.wait(2min);
  REQUIRE(result);
  CHECK(!result->failure);
  CHECK(result->output == "17984");
}
