#include <gangway/core/detail/os/run_command.hpp>

#include "gangway_command.hpp"

using namespace support;

namespace {

/// In a namespace, where the only jobs to be seen are the script's own.
gangway::command_result alone(const std::string& script) {
  return gangway::detail::run_command({.program = "unshare",
                                       .arguments = {"--map-root-user", "--pid", "--fork", "--mount-proc",
                                                     "--kill-child", "sh", "-c", script, gangway_path}},
                                      std::chrono::minutes{2});
}

}  // namespace

TEST_CASE("status with no flag finds every job of this user") {
  SKIP_UNLESS(alone("true").status.success(), "this user cannot make a PID namespace");
  const auto none = alone(R"("$0" status)");
  CHECK(none.status.shell_code() == 1);
  CHECK_CONTAINS(none.errors, "no job running");

  // The pipe passes a line from each job before status is asked.
  const auto two = alone(R"(job() { "$0" run sh -c 'echo; exec sleep 600' & }
                            { job; job; } | { read -r _; read -r _; "$0" status; })");
  INFO(two.errors);
  CHECK(running_program::lines_with(two.output, "Driver at").size() == 2);
}
