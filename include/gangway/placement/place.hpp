#pragma once

#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <gangway/placement/detail/solver/solver.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/placement.hpp>
#include <gangway/placement/request.hpp>

namespace gangway {

/// Where a request's bundles would go on idle nodes. The same input always gives the same answer. A request or node
/// that makes no sense is an `errc::invalid_argument`; one that does not fit is no error.
inline placement place(std::span<const node> nodes, const placement_request& request) {
  namespace placing = detail::placing;
  const placing::order checked{request};
  std::vector<placing::stock> stocks;
  stocks.reserve(nodes.size());
  std::unordered_set<std::string_view> names(nodes.size());
  for (const node& each : nodes) {
    stocks.push_back(placing::stock::of(each));
    if (names.insert(each.name).second) continue;
    detail::fail(errc::invalid_argument, "two nodes are named {}", detail::excerpt(each.name));
  }
  placing::solution found = placing::solve(stocks, checked, checked.all_bundles());
  placement answer{found.outcome, std::move(found.reason), std::vector<placed_bundle>(checked.size())};
  for (placing::berth& each : found.berths) {
    answer.bundles[each.bundle] = {nodes[each.node].name, std::move(each.devices)};
  }
  return answer;
}

}  // namespace gangway
