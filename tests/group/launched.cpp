// The programs that launch_test.cpp starts. In that file, its CTest test would select them too.
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/launch/processes.hpp>

#include "group/transports.hpp"

namespace {

void add_up_ranks(gw::process_group& group) {
  const auto fate = gw::detail::variable("FATE");
  if (group.rank() == 2 && fate == "throw") throw std::runtime_error{"no data"};
  if (group.rank() == 2 && fate == "revoke") return group.revoke("bad input");
  if (group.rank() == 2 && fate == "die") std::raise(SIGKILL);
  std::array total{group.rank()};
  group.allreduce(total, gw::sum);
  if (group.rank() == 0) fmt::print("total {}\n", total[0]);
  if (group.rank() == 2 && fate == "freeze") std::raise(SIGSTOP);
}

}  // namespace

TEST_CASE("four processes", "[.]") {
  const auto transport = support::transport_named("automatic");
  if (gw::run_processes(transport, 1, [](gw::process_group& /*group*/) { fmt::print("first call\n"); }) != 0)
    std::exit(2);
  std::exit(gw::run_processes(transport, 4, add_up_ranks, {.heartbeat_timeout = 8s}));
}

TEST_CASE("a process with a place", "[.]") {
  auto group = gw::join_from_environment(support::transport_named("tcp"));
  add_up_ranks(group);
}
