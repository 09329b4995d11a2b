#include <csignal>
#include <map>
#include <optional>
#include <string>

#include <gangway/core/detail/os/process_supervisor.hpp>

#include "support/catch.hpp"
#include "support/processes.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using gw::detail::process_event;
using gw::detail::process_supervisor;

namespace {

gw::command shell(const std::string& script) {
  return {.program = "sh", .arguments = {"-c", script}, .output = gw::stream::pipe, .errors = gw::stream::pipe};
}

std::vector<process_event> next_events(process_supervisor& supervisor) {
  REQUIRE(gw::detail::wait_for_any({supervisor.get()}, 60s));
  return supervisor.take_events();
}

/// Starts a shell whose child sleeps, and returns that child's process ID.
pid_t start_with_descendant(process_supervisor& supervisor, gw::detail::process_key key) {
  supervisor.start(key, shell("sleep 600 & echo $!; wait"));
  return std::stoi(next_events(supervisor).at(0).bytes);
}

}  // namespace

TEST_CASE("a supervisor lists all of each process's output before its exit") {
  process_supervisor supervisor;
  for (const gw::detail::process_key key : {1, 2, 3}) {
    supervisor.start(key, shell(fmt::format("head -c 300000 /dev/zero; echo bad >&2; exit {}", key)));
  }
  std::map<gw::detail::process_key, gw::command_result> results;
  while (!supervisor.empty()) {
    for (const process_event& each : next_events(supervisor)) {
      auto& result = results[each.key];
      REQUIRE(result.status.success());
      if (each.kind == process_event::output) result.output += each.bytes;
      if (each.kind == process_event::errors) result.errors += each.bytes;
      if (each.kind == process_event::exited) result.status = each.status;
    }
  }
  REQUIRE(results.size() == 3);
  for (const auto& [key, result] : results) {
    CHECK(result.output.size() == 300000);
    CHECK(result.errors == "bad\n");
    CHECK(result.status.code == static_cast<int>(key));
  }
  CHECK_FALSE(gw::detail::wait_for_any({supervisor.get()}, 0s));
}

TEST_CASE("a supervisor sees a stopped process, and kills it with its descendants") {
  process_supervisor supervisor;
  const pid_t descendant = start_with_descendant(supervisor, 7);
  CHECK_FALSE(supervisor.is_stopped(7));
  supervisor.signal(7, SIGSTOP);
  siginfo_t info{};
  REQUIRE(::waitid(P_PID, supervisor.pid(7), &info, WSTOPPED | WNOWAIT) == 0);
  CHECK(supervisor.is_stopped(7));

  supervisor.kill(7);
  std::optional<gw::exit_status> status;
  while (supervisor.contains(7)) {
    for (const process_event& each : next_events(supervisor)) status = each.status;
  }
  CHECK(status == gw::exit_status{.signal = SIGKILL});
  CHECK(support::ends(descendant));
}

TEST_CASE("destroying a supervisor kills its processes and their descendants") {
  std::optional<process_supervisor> supervisor{std::in_place};
  const pid_t descendant = start_with_descendant(*supervisor, 0);
  const pid_t child = supervisor->pid(0);
  supervisor.reset();
  CHECK(support::ends(child, 0s));
  CHECK(support::ends(descendant));
}

TEST_CASE("a line buffer returns whole lines, and breaks an endless one") {
  gw::detail::line_buffer lines;
  CHECK(lines.append("a").empty());
  CHECK(lines.append("b\nc\nd") == "ab\nc\n");
  CHECK(lines.flush() == "d\n");
  CHECK(lines.flush().empty());
  CHECK(lines.append(std::string(1 << 20, 'x')).ends_with("x\n"));
}
