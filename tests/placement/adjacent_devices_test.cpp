// Devices that a process must get side by side.

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gangway/placement/detail/solver/assign_devices.hpp>
#include <gangway/placement/place.hpp>

#include "support/catch.hpp"

namespace {

namespace placing = gangway::detail::placing;
using index_lists = std::vector<std::vector<int>>;

/// `used` has a character for each device, which is '.' if it is free. Empty if the demands do not fit.
index_lists devices_given(const std::string& kind, const std::string& used, const std::vector<int>& counts) {
  placing::pool from{.name = kind, .is_whole = true};
  for (const char device : used) from.devices.push_back(device == '.' ? placing::one : 0);
  std::vector<placing::units> demands(counts.begin(), counts.end());
  for (placing::units& each : demands) each *= placing::one;
  placing::search_budget budget{1'000'000};
  return placing::assign_devices(from, demands, budget).value_or(index_lists{});
}

/// Tries every start for every range.
bool ranges_fit(const std::string& used, std::vector<int> counts) {
  if (counts.empty()) return true;
  const std::string range(counts.back(), '.');
  counts.pop_back();
  for (auto at = used.find(range); at != std::string::npos; at = used.find(range, at + 1)) {
    if (ranges_fit(std::string{used}.replace(at, range.size(), range.size(), 'x'), counts)) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("each bundle gets one range of Neuron cores") {
  gangway::placement_request request;
  for (const double cores : {16, 6, 6, 4}) request.bundles.push_back({{"neuron_cores", cores}});
  const std::vector<gangway::node> nodes{{"trn", {{"neuron_cores", 32}}}};
  const auto answer = gangway::place(nodes, request);
  REQUIRE(answer.placed());
  CHECK(answer.bundles[1].devices.at("neuron_cores") == std::vector{16, 17, 18, 19, 20, 21});
  CHECK(answer.bundles[3].devices.at("neuron_cores") == std::vector{28, 29, 30, 31});
  CHECK(devices_given("neuron_cores", "x.......", {2}) == index_lists{{2, 3}});
  CHECK(devices_given("neuron_cores", "x......", {2}) == index_lists{{1, 2}});  // Aligned, two more would not fit.
}

TEST_CASE("ranges of Neuron cores are found whenever they exist") {
  std::mt19937 random{1};
  for (int round = 0; round < 500; ++round) {
    std::string used;
    while (used.size() < 14) used += random() % 5 == 0 ? 'x' : '.';
    std::vector<int> counts(1 + random() % 4);
    for (int& count : counts) count = 1 + static_cast<int>(random() % 5);
    CAPTURE(used, counts);
    const index_lists given = devices_given("neuron_cores", used, counts);
    REQUIRE(given.empty() != ranges_fit(used, counts));
    for (std::size_t at = 0; at < given.size(); ++at) {
      REQUIRE(std::ssize(given[at]) == counts[at]);
      REQUIRE(given[at].back() - given[at].front() + 1 == counts[at]);
      for (const int core : given[at]) REQUIRE(std::exchange(used.at(core), 'x') == '.');
    }
  }
}

TEST_CASE("TPU chips come as an aligned block or not at all, unlike GPUs") {
  CHECK(devices_given("TPU", "x...", {2}) == index_lists{{2, 3}});
  CHECK(devices_given("TPU", "x..x", {2}).empty());
  CHECK(devices_given("GPU", "x..x", {2}) == index_lists{{1, 2}});
}
