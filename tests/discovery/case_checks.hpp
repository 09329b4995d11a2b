// Checks for test cases written in JSON. Our own cases and those recorded from Horovod and Slurm share the format.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/discovery/slots.hpp>

#include "support/catch.hpp"

namespace cases {

namespace gw = gangway;
using gw::detail::json_value;

inline int number(const json_value& value) { return static_cast<int>(value.integer()); }

inline gw::duration seconds(const json_value& value) {
  return std::chrono::round<gw::duration>(std::chrono::duration<double>{value.number()});
}

/// Each row of `slots` lists the fields of `gw::slot`, in order.
inline void check_assignment(const json_value& sample) {
  INFO(sample["name"].text());
  gw::host_list hosts;
  for (const auto& pair : sample["hosts"].items()) hosts.push_back({pair.items()[0].text(), number(pair.items()[1])});
  const auto max_workers = sample["max_np"].is_null() ? std::nullopt : std::optional{number(sample["max_np"])};
  if (sample.find("error")) {
    CHECK_THROWS_AS(gw::assign_slots(hosts, number(sample["min_np"]), max_workers), gw::error);
    return;
  }
  std::vector<gw::slot> expected;
  for (const auto& row : sample["slots"].items()) {
    const auto at = row.items();
    expected.push_back(
        {at[0].text(), number(at[1]), number(at[2]), number(at[3]), number(at[4]), number(at[5]), number(at[6])});
  }
  CHECK(gw::assign_slots(hosts, number(sample["min_np"]), max_workers) == expected);
}

/// Horovod's order is arbitrary among hosts that appeared together, so the expected order is a list of sets.
inline void check_order(const gw::host_list& hosts, const json_value& tiers) {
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

/// Replays updates and blacklistings on a `host_manager`. With `removed_means_mixed`, a step whose result is given as
/// "removed" must return `mixed`.
inline void check_host_sequence(const json_value& sequence, int seed, bool removed_means_mixed = false) {
  const std::array<std::string, 4> names{"no_update", "removed", "added", "mixed"};
  std::optional<gw::cooldown_range> cooldown;
  if (const auto range = sequence["cooldown_range"]; !range.is_null()) {
    cooldown = {seconds(range.items()[0]), seconds(range.items()[1])};
  }
  gw::host_manager manager{cooldown, static_cast<std::uint64_t>(seed)};
  for (const auto& step : sequence["steps"].items()) {
    INFO(sequence["name"].text() << ": " << step.dump());
    const gw::clock::time_point now{seconds(step["at"])};
    if (const auto blacklisted = step.find("blacklist")) {
      manager.blacklist(blacklisted->text(), now);
    } else {
      gw::host_list found;
      for (const auto& [name, slots] : step["discover"].members()) found.push_back({name, number(slots)});
      const auto result = step["result"].text();
      CHECK(names.at(static_cast<int>(manager.update(found, now))) ==
            (removed_means_mixed && result == "removed" ? "mixed" : result));
    }
    CHECK(manager.snapshot().slots() == number(step["available_slots"]));
    check_order(manager.snapshot().hosts(), step["order"]);
  }
}

/// A long expansion is given by its `count`, `first` and `last` instead of its `hosts`.
inline void check_hostlist(const json_value& sample) {
  const std::string list = sample["expr"].text();
  CAPTURE(list);
  if (sample.find("error")) {
    CHECK(support::error_of([&] { gw::detail::expand_hostlist(list); }).code() == gw::errc::bad_input);
    return;
  }
  const auto names = gw::detail::expand_hostlist(list);
  if (const auto hosts = sample.find("hosts")) {
    std::vector<std::string> expected;
    for (const auto& name : hosts->items()) expected.push_back(name.text());
    CHECK(names == expected);
  } else {
    REQUIRE(std::ssize(names) == sample["count"].integer());
    CHECK(names.front() == sample["first"].text());
    CHECK(names.back() == sample["last"].text());
  }
}

inline void check_task_counts(const json_value& sample) {
  std::vector<int> expected;
  for (const auto& count : sample["counts"].items()) expected.push_back(number(count));
  CHECK(gw::detail::expand_task_counts(sample["expr"].text(), "the sample") == expected);
}

}  // namespace cases
