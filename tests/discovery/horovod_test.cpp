// Compares with answers recorded from Horovod 0.28.1.
#include <set>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/discovery/slots.hpp>

#include "support/catch.hpp"

namespace gw = gangway;
using gw::detail::json_value;

namespace {

const auto recorded = [] { return support::shared_data("elastic/assignments.json"); };

int number(const json_value& value) { return static_cast<int>(value.integer()); }

gw::duration seconds(const json_value& value) {
  return std::chrono::round<gw::duration>(std::chrono::duration<double>{value.number()});
}

/// Horovod's order is arbitrary among hosts that came together, so it is recorded in tiers.
void check_order(const gw::host_list& hosts, const json_value& tiers) {
  std::size_t next = 0;
  for (const auto& tier : tiers.items()) {
    std::set<std::string> expected;
    std::set<std::string> actual;
    for (const auto& name : tier.items()) {
      expected.insert(name.text());
      actual.insert(hosts.at(next++).name);
    }
    CHECK(actual == expected);
  }
  CHECK(next == hosts.size());
}

}  // namespace

TEST_CASE("slots are assigned as Horovod assigns them") {
  SKIP_UNLESS(exists(recorded()), "no answers recorded from Horovod");
  const auto cases = json_value::load(recorded())["assignments"].items();
  REQUIRE_FALSE(cases.empty());
  for (const auto& each : cases) {
    INFO(each["name"].text());
    gw::host_list hosts;
    for (const auto& pair : each["hosts"].items()) hosts.push_back({pair.items()[0].text(), number(pair.items()[1])});
    const auto most = each["max_np"].is_null() ? std::nullopt : std::optional{number(each["max_np"])};
    if (each.find("error")) {
      CHECK_THROWS_AS(gw::assign_slots(hosts, number(each["min_np"]), most), gw::error);
      continue;
    }
    std::vector<gw::slot> expected;
    for (const auto& row : each["slots"].items()) {
      const auto at = row.items();
      expected.push_back(
          {at[0].text(), number(at[1]), number(at[2]), number(at[3]), number(at[4]), number(at[5]), number(at[6])});
    }
    CHECK(gw::assign_slots(hosts, number(each["min_np"]), most) == expected);
  }
}

TEST_CASE("hosts are managed as Horovod manages them, but for one flaw") {
  SKIP_UNLESS(exists(recorded()), "no answers recorded from Horovod");
  const std::array<std::string, 4> names{"no_update", "removed", "added", "mixed"};
  const auto seed = GENERATE(range(0, 5));
  const auto sequences = json_value::load(recorded())["sequences"].items();
  REQUIRE_FALSE(sequences.empty());
  for (const auto& sequence : sequences) {
    std::optional<gw::cooldown_range> cooldown;
    if (const auto range = sequence["cooldown_range"]; !range.is_null()) {
      cooldown = {seconds(range.items()[0]), seconds(range.items()[1])};
    }
    const bool flawed = sequence["name"].text() == "back from cooldown with fewer slots";
    gw::host_manager manager{cooldown, static_cast<std::uint64_t>(seed)};
    for (const auto& step : sequence["steps"].items()) {
      INFO(sequence["name"].text() << ": " << step.dump());
      const gw::clock::time_point now{seconds(step["at"])};
      if (const auto barred = step.find("blacklist")) {
        manager.blacklist(barred->text(), now);
      } else {
        gw::host_list found;
        for (const auto& [name, slots] : step["discover"].members()) found.push_back({name, number(slots)});
        const auto result = step["result"].text();
        CHECK(names.at(static_cast<int>(manager.update(found, now))) ==
              (flawed && result == "removed" ? "mixed" : result));
      }
      CHECK(manager.snapshot().slots() == number(step["available_slots"]));
      check_order(manager.snapshot().hosts(), step["order"]);
    }
  }
}
