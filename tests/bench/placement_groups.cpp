// How long a client of a running driver, with 4 agents, takes to create a group, wait for it and remove it.
#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/placement_client.hpp>
#include <gangway/launch/process_launcher.hpp>

#include "bench/figures.hpp"
#include "bench/timing.hpp"

namespace gw = gangway;

int main() {
  gw::become_agent_if_asked();
  const gw::driver driver{{.max_workers = 1, .nodes = {{.resources = {{"CPU", 4}, {"GPU", 1}}}}},
                          {gw::discovery::fixed{"127.0.0.1:1,127.0.0.2:1,127.0.0.3:1,127.0.0.4:1"},
                           gw::process_launcher({.program = "sleep", .arguments = {"600"}}), true}};
  gw::placement_client client{driver.address(), driver.secret()};
  // It takes every GPU, so each group is placed only if the last has really been removed.
  const gw::placement_request request{std::vector<gw::resource_map>(4, {{"CPU", 1}, {"GPU", 1}})};
  bool all_placed = true;
  const auto times = support::microseconds_of_each(
      10'000, [&] { all_placed = all_placed && client.create(request).wait(std::chrono::minutes{1}); });
  if (!all_placed) return 1;
  support::row{"placement_groups", "Work=create, wait, remove", "µs"}.latencies(times);
  return 0;
}
