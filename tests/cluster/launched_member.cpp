// A program for other launchers to start: it forms a group of their processes, and rank 0 prints each rank's host.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/transport/automatic.hpp>

namespace {

namespace gw = gangway;

void join_and_report() {
  const int seconds = gw::detail::variable("JOIN_TIMEOUT") ? gw::detail::number_variable("JOIN_TIMEOUT", 1, 300) : 300;
  auto group = gw::join_from_environment<gw::transport::automatic>({.join_timeout = std::chrono::seconds{seconds}});
  std::vector<int> outgoing(group.size(), group.rank());
  std::vector<int> incoming(group.size());
  group.all_to_all(outgoing, incoming);
  if (const auto gpus = gw::detail::variable("CUDA_VISIBLE_DEVICES")) {
    fmt::print(stderr, "rank {} sees GPUs {}\n", group.rank(), *gpus);
  }
  if (group.rank() > 0) return;
  std::vector<std::string> places;
  places.reserve(group.size());
  for (const gw::member& each : group.roster()) {
    places.push_back(fmt::format(R"(["{}",{}])", each.host, each.host_index));
  }
  fmt::print("{{\"heard\":[{}],\"places\":[{}]}}\n", fmt::join(incoming, ","), fmt::join(places, ","));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    for (int round = argc > 1 ? std::atoi(argv[1]) : 1; round > 0; --round) join_and_report();
    return 0;
  } catch (const gw::error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
  }
}
