#include <future>
#include <optional>
#include <random>

#include <fmt/ranges.h>

#include <gangway/placement/ledger.hpp>

#include "support/catch.hpp"

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;

gw::placement_status status_of(const gw::placement_handle& handle) { return handle.placement_group().status(); }

std::string nodes_of(const gw::placement_handle& handle) {
  std::vector<std::string> names;
  for (const auto& each : status_of(handle).bundles) names.push_back(each.node.empty() ? "-" : each.node);
  return fmt::format("{}", fmt::join(names, " "));
}

void add_nodes(gw::ledger& ledger, std::string_view letters, const gw::resource_map& resources) {
  for (const char letter : letters) ledger.add_node({std::string{letter}, resources});
}

gw::placement_request gpus(std::size_t bundles, double each, gw::strategy strategy = gw::strategy::pack) {
  return {std::vector<gw::resource_map>(bundles, {{"GPU", each}}), strategy};
}

void add_tpu_host(gw::ledger& ledger, char slice, int worker) {
  ledger.add_node({fmt::format("{}{}", slice, worker),
                   {{"CPU", 8}, {"TPU", 4}},
                   {{"gangway/tpu-slice-name", std::string{slice}},
                    {"gangway/tpu-worker-id", std::to_string(worker)},
                    {"gangway/tpu-topology", "2x2x2"},
                    {"gangway/tpu-pod-type", "v4-16"}}});
}

}  // namespace

TEST_CASE("a group holds all or nothing, and says whether it is busy or can never fit") {
  gw::ledger ledger;
  add_nodes(ledger, "ab", {{"GPU", 2}});
  std::optional first = ledger.create(gpus(1, 1));
  const auto too_large = ledger.create(gpus(3, 2));
  const auto second = ledger.create(gpus(2, 2));
  CHECK(first->wait(0s));
  CHECK(status_of(too_large).outcome == gw::placement_outcome::never);
  CHECK(status_of(second).outcome == gw::placement_outcome::busy);
  CHECK(status_of(second).state == gw::placement_state::pending);
  CHECK(ledger.available("b").at("GPU") == 2);
  const auto ready = second.ready();
  CHECK(ready.wait_for(0s) == std::future_status::timeout);
  first.reset();
  CHECK(ready.wait_for(0s) == std::future_status::ready);
  CHECK(nodes_of(second) == "a b");
  add_nodes(ledger, "c", {{"GPU", 2}});
  CHECK(status_of(too_large).outcome == gw::placement_outcome::busy);
  second.remove();
  CHECK(too_large.wait(0s));
}

TEST_CASE("small groups do not starve a large one, but overtake it for resources that it does not need") {
  gw::ledger ledger;
  add_nodes(ledger, "ab", {{"GPU", 2}, {"CPU", 4}});
  const auto permanent = ledger.create(gpus(1, 2));
  const auto small = ledger.create(gpus(1, 1));
  const auto large = ledger.create(gpus(1, 2));
  const auto later = ledger.create(gpus(1, 1));
  CHECK_FALSE(later.wait(0s));
  CHECK_CONTAINS(status_of(later).reason, "or wait for");
  CHECK(ledger.create({{{{"CPU", 4}}}}).wait(0s));
  SECTION("the large group is placed") {
    small.remove();
    CHECK(large.wait(0s));
    CHECK_FALSE(later.wait(0s));
  }
  SECTION("the large group is removed") {
    large.remove();
    CHECK(later.wait(0s));
  }
}

TEST_CASE("names are unique until removal, and a detached group outlives its handle") {
  gw::ledger ledger;
  add_nodes(ledger, "a", {{"GPU", 1}});
  auto request = gpus(1, 1);
  request.name = "train";
  request.detached = true;
  CHECK(ledger.create(request).wait(0s));
  CHECK(support::error_of([&] { return ledger.create(request).wait(60s); }).code() == gw::errc::invalid_argument);
  CHECK(ledger.find("train").wait(0s));
  ledger.find("train").remove();
  CHECK(support::error_of([&] { ledger.find("train"); }).code() == gw::errc::out_of_range);
  CHECK(ledger.create(request).wait(0s));
}

TEST_CASE("removing a group or destroying its ledger wakes every waiter") {
  std::optional<gw::ledger> ledger{std::in_place};
  const auto handle = ledger->create(gpus(1, 1));
  const auto ready = handle.ready();
  auto waiter = std::async(std::launch::async, [&] { return handle.wait(1h); });
  GENERATE(true, false) ? handle.remove() : ledger.reset();
  CHECK_FALSE(waiter.get());
  CHECK(support::error_of([&] { ready.get(); }).code() == gw::errc::revoked);
  CHECK_FALSE(handle.placement_group().wait(1h));
  handle.remove();
  CHECK(status_of(handle).state == gw::placement_state::removed);
}

TEST_CASE("a handle that is moved or assigned to releases exactly its own group") {
  gw::ledger ledger;
  add_nodes(ledger, "a", {{"GPU", 3}});
  auto handle = ledger.create(gpus(1, 1));
  handle = ledger.create(gpus(1, 2));
  CHECK(ledger.available("a").at("GPU") == 1);
  {
    const auto moved = std::move(handle);
  }
  CHECK(ledger.available("a").at("GPU") == 3);
}

TEST_CASE("only lost bundles are placed again, under the same strategy, unless release_on_loss is set") {
  gw::ledger ledger;
  add_nodes(ledger, "ab", {{"GPU", 2}});
  auto request = gpus(2, 1, gw::strategy::strict_spread);
  request.release_on_loss = GENERATE(false, true);
  const auto handle = ledger.create(request);
  ledger.remove_node("a");
  CHECK(status_of(handle).state == gw::placement_state::rescheduling);
  CHECK(handle.ready().wait_for(0s) == std::future_status::timeout);
  CHECK(nodes_of(handle) == (request.release_on_loss ? "- -" : "- b"));
  CHECK(ledger.available("b").at("GPU") == (request.release_on_loss ? 2 : 1));
  add_nodes(ledger, "c", {{"GPU", 2}});
  CHECK(handle.wait(0s));
  CHECK(nodes_of(handle) == (request.release_on_loss ? "b c" : "c b"));
}

TEST_CASE("two groups that each lost a node do not deadlock") {
  gw::ledger ledger;
  add_nodes(ledger, "abcd", {{"GPU", 1}});
  const auto older = ledger.create(gpus(2, 1));
  const auto younger = ledger.create(gpus(2, 1));
  ledger.remove_node("d");
  CHECK(nodes_of(younger) == "c -");
  ledger.remove_node("a");
  CHECK(nodes_of(older) == "c b");
  CHECK(nodes_of(younger) == "- -");
  older.remove();
  CHECK(younger.wait(0s));
}

TEST_CASE("random changes to nodes and groups never overbook a device or leak resources") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    gw::ledger ledger;
    std::set<std::string> nodes;
    std::map<unsigned, std::pair<gw::placement_handle, double>> groups;
    for (int step = 0; step < 60; ++step) {
      if (const std::string name = std::to_string(random() % 5); random() % 3 == 0) {
        nodes.insert(name).second ? ledger.add_node({name, {{"GPU", 2}}})
                                  : ledger.remove_node(nodes.extract(name).value());
      } else if (const auto key = static_cast<unsigned>(random() % 6); groups.erase(key) == 0) {
        const double each = std::array{0.25, 0.5, 0.75, 1.0, 2.0}[random() % 5];
        const auto strategy = static_cast<gw::strategy>(random() % 4);
        groups.try_emplace(key, ledger.create(gpus(1 + random() % 3, each, strategy)), each);
      }
      std::map<std::pair<std::string, int>, double> booked;
      for (const auto& [key, group] : groups) {
        for (auto bundle : status_of(group.first).bundles) {
          for (const int index : bundle.devices["GPU"]) booked[{bundle.node, index}] += std::min(group.second, 1.0);
        }
      }
      REQUIRE(std::ranges::all_of(booked,
                                  [&](const auto& one) { return one.second <= 1 && nodes.contains(one.first.first); }));
      for (const auto& name : nodes)
        REQUIRE(ledger.available(name).at("GPU") == 2 - booked[{name, 0}] - booked[{name, 1}]);
    }
  }
}

TEST_CASE("a slice's layout follows from its generation and topology") {
  const auto summary = [](const gw::slice_request& request) {
    const gw::slice_layout layout{request};
    return fmt::format("{} {} {}", layout.pod_type(), layout.hosts(), layout.bundles());
  };
  CHECK(summary({"v4", " 2X2x2"}) == "v4-16 2 2");
  CHECK(summary({"v4", "2x2x2", 2, {{"TPU", 1}}}) == "v4-16 4 16");
  CHECK(summary({"v5p", "16x16x24"}) == "v5p-12288 1536 1536");
  CHECK(summary({"v5e", "4x4"}) == "v5litepod-16 4 4");
  CHECK(summary({"v6e", "2x4"}) == "v6e-8 1 1");
  CHECK(summary({"v6e", "2x4", 1, {}, 4}) == "v6e-8 2 2");
  const std::vector<gw::slice_request> wrong{{"v9", "2x2"},
                                             {"v4", "16x16x16"},
                                             {"v4", "4x4"},
                                             {"v4", "4xx4x4"},
                                             {"v2", "4x4x4"},
                                             {"v4", "2x2x2", 0},
                                             {"v4", "2x2x2", 1, {{"TPU", 3}}},
                                             {"v4", "2x2x2", 1, {{"TPU", 0}}},
                                             {"v4", "2x2x2", 1, {}, 3}};
  for (const auto& request : wrong)
    CHECK(support::error_of([&] { summary(request); }).code() == gw::errc::invalid_argument);
  const gw::slice_layout two{{"v4", "2x2x2", 2}};
  CHECK(two.variables(1, "head").at("MEGASCALE_SLICE_ID") == "0");
  CHECK(two.variables(2, "head").at("MEGASCALE_SLICE_ID") == "1");
  CHECK(gw::slice_layout{{"v4", "2x2x2"}}.variables(1, "head").empty());
}

TEST_CASE("TPU slices are reserved whole, in the order of worker IDs") {
  gw::ledger ledger;
  for (const char slice : {'a', 'b', 'c'}) {
    for (const int worker : {1, 0}) add_tpu_host(ledger, slice, worker);
  }
  const auto blocker = ledger.create({{{{"TPU", 1}}}});
  const auto slices = ledger.create_slices({"v4", "2x2x2", 2, {{"TPU", 2}}});
  CHECK(nodes_of(slices) == "b0 b0 b1 b1 c0 c0 c1 c1");
  CHECK(status_of(ledger.create_slices({"v4", "2x2x2"})).outcome == gw::placement_outcome::busy);
  CHECK_CONTAINS(status_of(ledger.create_slices({"v4", "2x2x4"})).reason, "lacks a whole v4-32 slice");

  ledger.remove_node("b1");
  CHECK(nodes_of(slices) == "- - - - c0 c0 c1 c1");
  CHECK(ledger.available("b0").at("TPU") == 4);
  blocker.remove();
  CHECK(nodes_of(slices) == "a0 a0 a1 a1 c0 c0 c1 c1");
  slices.remove();
  slices.remove();
  CHECK_FALSE(slices.wait(1h));
  for (const char* host : {"a0", "a1", "c0", "c1"}) CHECK(ledger.available(host).at("TPU") == 4);
}
