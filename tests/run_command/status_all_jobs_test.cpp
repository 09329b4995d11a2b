// `gangway status` without --pid or --address.
#include <gangway/core/detail/os/run_command.hpp>

#include "gangway_command.hpp"

using namespace support;

namespace {

/// The namespace hides all jobs but the script's own. In `script`, `$0` is the gangway command.
gangway::command_result run_in_pid_namespace(const std::string& script) {
  return gangway::detail::run_command({.program = "unshare",
                                       .arguments = {"--map-root-user", "--pid", "--fork", "--mount-proc",
                                                     "--kill-child", "sh", "-c", script, gangway_path}},
                                      std::chrono::minutes{2});
}

}  // namespace

TEST_CASE("status with no flag finds every job of this user") {
  SKIP_UNLESS(run_in_pid_namespace("true").status.success(), "this user cannot make a PID namespace");
  const auto none = run_in_pid_namespace(R"("$0" status)");
  CHECK(none.status.shell_code() == 1);
  CHECK_CONTAINS(none.errors, "no job running");

  // Reading a line from each job ensures that both are running before status is called.
  const auto two = run_in_pid_namespace(R"(job() { "$0" run sh -c 'echo; exec sleep 600' & }
                            { job; job; } | { read -r _; read -r _; "$0" status; })");
  INFO(two.errors);
  CHECK(running_program::lines_with(two.output, "Driver at").size() == 2);
}
