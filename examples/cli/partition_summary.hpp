// What `gangway partition` prints at its end.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <gangway/graph/partition.hpp>

#include "cut_table.hpp"

namespace cli {

inline std::string partition_summary(const gangway::partition_report& report) {
  constexpr std::size_t max_listed = 8;
  const auto ratio = [&](const gangway::balance_report& each) {
    return each.total == 0 ? 1
                           : static_cast<double>(each.largest) * report.partitions / static_cast<double>(each.total);
  };
  auto balance = report.balance;
  if (balance.size() > max_listed) std::ranges::sort(balance, std::greater{}, ratio);
  std::vector<std::string> items;
  for (std::size_t at = 0; at < std::min(balance.size(), max_listed); ++at) {
    items.push_back(fmt::format("{} {:.3f}", balance[at].name, ratio(balance[at])));
  }
  if (balance.size() > max_listed) items.push_back(fmt::format("and {} no worse", balance.size() - max_listed));
  if (items.empty()) return cut_lines(report, report.partitions);
  return cut_lines(report, report.partitions) +
         fmt::format("Balance      {} (largest partition over the mean)\n", fmt::join(items, ", "));
}

}  // namespace cli
