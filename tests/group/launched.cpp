// The programs that launch_test.cpp starts. They are kept out of that file, whose CTest test would select them too.
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/launch/processes.hpp>

#include "group/transports.hpp"

namespace {

void add_up_ranks(gw::process_group& group) {
  const auto scenario = gw::detail::variable("SCENARIO");
  if (group.rank() == 2 && scenario == "throw") throw std::runtime_error{"no data"};
  if (group.rank() == 2 && scenario == "revoke") return group.revoke("bad input");
  if (group.rank() == 2 && scenario == "die") std::raise(SIGKILL);
  std::array total{group.rank()};
  group.allreduce(total, gw::sum);
  if (group.rank() == 0) fmt::print("total {}\n", total[0]);
  if (group.rank() == 2 && scenario == "freeze") std::raise(SIGSTOP);
}

}  // namespace

TEST_CASE("four processes", "[.]") {
  const auto transport = support::transport_named("automatic");
  if (gw::run_processes(transport, 1, [](gw::process_group& /*group*/) { fmt::print("first call\n"); }) != 0) {
    std::exit(2);
  }
  std::exit(gw::run_processes(transport, 4, add_up_ranks, {.heartbeat_timeout = 8s}));
}

TEST_CASE("a process with a rank in its environment", "[.]") {
  auto group = gw::join_from_environment(support::transport_named("tcp"));
  add_up_ranks(group);
}
