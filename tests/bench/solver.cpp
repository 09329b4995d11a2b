// How long `place` takes for 1,000 bundles on 10,000 nodes, checking of the input included.
#include <random>

#include <gangway/placement/place.hpp>

#include "bench/figures.hpp"
#include "bench/timing.hpp"

namespace gw = gangway;

int main() {
  for (const bool is_mixed : {false, true}) {
    std::mt19937 random{1};
    const auto up_to = [&](int most) { return static_cast<double>(is_mixed ? 1 + random() % most : most); };
    std::vector<gw::node> nodes(10'000);
    for (gw::node& each : nodes) {
      each = {fmt::format("node{}", &each - nodes.data()),
              {{"CPU", 32 + up_to(96)}, {"GPU", up_to(8)}, {"memory", (64 + up_to(448)) * 1e9}},
              {{"zone", fmt::format("z{}", random() % 4)}}};
    }
    gw::placement_request request{.selectors = {1'000, {{"zone", "!z0"}}}};
    request.bundles.resize(1'000);
    for (auto& each : request.bundles) each = {{"CPU", up_to(8)}, {"GPU", up_to(2)}, {"memory", up_to(32) * 1e9}};
    for (const char* strategy : {"pack", "spread", "strict_spread"}) {
      request.strategy = gw::parse_strategy(strategy);
      gw::placement answer;
      const double seconds = support::best_seconds_of(15, [&] { answer = gw::place(nodes, request); });
      if (!answer.placed()) return 1;
      const auto labels = fmt::format("Sizes={};Strategy={}", is_mixed ? "random" : "alike", strategy);
      support::row{"solver", labels, "ms"}.ours(seconds * 1e3);
    }
  }
  return 0;
}
