#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gangway/placement/place.hpp>

/// An independent, brute-force implementation of the placement rules, to check the solver against.
namespace brute_force {

namespace gw = gangway;

inline long ticks(double amount) { return std::lround(amount * 10'000); }

inline long ticks_of(const gw::resource_map& amounts, const std::string& name) {
  return amounts.contains(name) ? ticks(amounts.at(name)) : 0;
}

/// Whether the demands from `next` on fit on devices that have this much left.
inline bool fit_devices(std::vector<long> left, const std::vector<long>& demands, std::size_t next = 0) {
  if (next == demands.size()) return true;
  for (long& device : left) {
    if (device < demands[next]) continue;
    device -= demands[next];
    if (fit_devices(left, demands, next + 1)) return true;
    device += demands[next];
  }
  return false;
}

inline bool holds(const gw::node& host, const std::vector<gw::resource_map>& bundles) {
  std::map<std::string, long> sums;
  std::vector<long> gpus;
  for (const auto& bundle : bundles) {
    for (const auto& [name, amount] : bundle) sums[name] += ticks(amount);
    for (long left = ticks_of(bundle, "GPU"); left > 0; left -= 10'000) gpus.push_back(std::min(left, 10'000L));
  }
  return std::ranges::all_of(sums,
                             [&](const auto& sum) { return sum.second <= ticks_of(host.resources, sum.first); }) &&
         fit_devices(std::vector<long>(ticks_of(host.resources, "GPU") / 10'000, 10'000), gpus);
}

inline bool selects(const gw::label_map& selector, const gw::node& host) {
  return std::ranges::all_of(selector, [&](const auto& condition) {
    std::string list = condition.second;
    const bool is_negated = list.starts_with('!');
    list.erase(0, is_negated ? 1 : 0);
    if (list.starts_with("in(")) list = list.substr(3, list.size() - 4);
    const auto label = host.labels.find(condition.first);
    const bool is_listed =
        label != host.labels.end() && (',' + list + ',').find(',' + label->second + ',') != std::string::npos;
    return is_listed != is_negated;
  });
}

/// How many nodes an assignment uses, or nothing if it is invalid.
inline std::optional<std::size_t> nodes_used(const std::vector<gw::node>& nodes, const gw::placement_request& request,
                                             const std::vector<std::size_t>& node_of) {
  std::map<std::size_t, std::vector<gw::resource_map>> loads;
  for (std::size_t bundle = 0; bundle < node_of.size(); ++bundle) {
    if (!request.selectors.empty() && !selects(request.selectors[bundle], nodes.at(node_of[bundle]))) return {};
    loads[node_of[bundle]].push_back(request.bundles[bundle]);
  }
  if (request.strategy == gw::strategy::strict_pack && loads.size() > 1) return {};
  if (request.strategy == gw::strategy::strict_spread && loads.size() < node_of.size()) return {};
  if (!std::ranges::all_of(loads, [&](const auto& load) { return holds(nodes.at(load.first), load.second); }))
    return {};
  return loads.size();
}

/// The same for the solver's answer, whose GPUs must exist and not be overbooked.
inline std::optional<std::size_t> nodes_used(const std::vector<gw::node>& nodes, const gw::placement_request& request,
                                             const gw::placement& answer) {
  std::vector<std::size_t> node_of;
  std::map<std::pair<std::string, int>, long> booked;
  for (const gw::placed_bundle& each : answer.bundles) {
    const long wanted = ticks_of(request.bundles.at(node_of.size()), "GPU");
    const auto host = std::ranges::find(nodes, each.node, &gw::node::name);
    if (host == nodes.end()) return {};
    node_of.push_back(host - nodes.begin());
    if (wanted == 0) continue;
    if (std::ssize(each.devices.at("GPU")) != (wanted + 9'999) / 10'000) return {};
    for (const int index : each.devices.at("GPU")) {
      const long sum = booked[{each.node, index}] += std::min(wanted, 10'000L);
      if (sum > 10'000 || index >= host->resources.at("GPU")) return {};
    }
  }
  return nodes_used(nodes, request, node_of);
}

/// The numbers of nodes that valid assignments use.
inline std::set<std::size_t> possible_sizes(const std::vector<gw::node>& nodes, const gw::placement_request& request) {
  std::set<std::size_t> sizes;
  for (std::vector<std::size_t> node_of(request.bundles.size());;) {
    if (const auto used = nodes_used(nodes, request, node_of)) sizes.insert(*used);
    auto digit = node_of.begin();
    for (; digit != node_of.end() && ++*digit == nodes.size(); ++digit) *digit = 0;
    if (digit == node_of.end()) return sizes;
  }
}

}  // namespace brute_force
