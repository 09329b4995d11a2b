// The table that `gangway cut` prints without --json.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>

#include "bar.hpp"

namespace cli {

inline std::string with_commas(std::int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

inline std::string count_with_noun(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

/// A column of counts, each with a bar that is scaled to the largest count.
class bar_column {
 public:
  bar_column(std::string_view title, const std::vector<std::int64_t>& counts)
      : title_{title},
        counts_{counts},
        largest_{std::max<std::int64_t>(1, std::ranges::max(counts))},
        width_{std::max(title.size(), with_commas(largest_).size())} {}

  std::string heading() const { return fmt::format("{:>{}} {}", title_, width_, bar(0, bar_width)); }
  std::string cell(std::size_t row) const {
    const double share = static_cast<double>(counts_[row]) / static_cast<double>(largest_);
    return fmt::format("{:>{}} {}", with_commas(counts_[row]), width_, bar(share, bar_width));
  }

 private:
  static constexpr int bar_width = 20;

  std::string_view title_;
  const std::vector<std::int64_t>& counts_;
  std::int64_t largest_;
  std::size_t width_;
};

/// For a `cut_report` or a `partition_report`.
template <class Report>
std::string cut_lines(const Report& cut, std::int64_t partitions) {
  const double fraction =
      static_cast<double>(cut.cut_edges) / static_cast<double>(std::max<std::int64_t>(1, cut.edges));
  std::string text =
      fmt::format("Cut edges    {} ({:.2f}%; a random partitioning cuts about {:.1f}%)\n", with_commas(cut.cut_edges),
                  100 * fraction, 100 - 100 / static_cast<double>(partitions));
  if (cut.cut_weight != cut.cut_edges) text += fmt::format("Cut weight   {}\n", with_commas(cut.cut_weight));
  return text;
}

inline std::string cut_as_table(const gangway::dataset& graph, const gangway::cut_report& cut) {
  constexpr std::int64_t max_rows = 256;
  const std::int64_t partitions = std::ssize(cut.nodes_per_part);
  std::string text = fmt::format("{}{}{} and {} in {}\n\n", graph.name, graph.name.empty() ? "" : ": ",
                                 count_with_noun(cut.nodes, "node"), count_with_noun(cut.edges, "edge"),
                                 count_with_noun(partitions, "partition"));
  std::vector<bar_column> columns{{"Nodes", cut.nodes_per_part}, {"Edges", cut.edges_per_part}};
  if (!cut.node_weight_per_part.empty()) columns.emplace_back("Weight", cut.node_weight_per_part.front());
  if (!cut.halo_nodes_per_part.empty()) columns.emplace_back("Halo", cut.halo_nodes_per_part);
  const auto add_row = [&](const auto& label, const auto& cell_of) {
    text += fmt::format("{:>9}", label);
    for (const auto& column : columns) text += "  " + cell_of(column);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  };
  add_row("Partition", [](const bar_column& column) { return column.heading(); });
  for (std::int64_t row = 0; row < std::min(partitions, max_rows); ++row) {
    add_row(row, [row](const bar_column& column) { return column.cell(row); });
  }
  if (partitions > max_rows) {
    text += fmt::format("{:>9}  and {} more; --json lists all\n", "...", partitions - max_rows);
  }

  text += '\n' + cut_lines(cut, partitions);
  if (!cut.halo_nodes_per_part.empty()) {
    text += fmt::format("Volume       {} (a random partitioning sends about {})\n",
                        with_commas(cut.communication_volume), with_commas(cut.random_communication_volume));
  }
  text += "Balance      ";
  if (!cut.node_weight_per_part.empty())
    text += fmt::format("node weight {:.3f}, ", fmt::join(cut.node_weight_balance(), " and "));
  text += fmt::format("nodes {:.3f}, edges {:.3f} (largest partition over the mean)\n", cut.node_balance(),
                      cut.edge_balance());
  return text + fmt::format("SIMD kernel  {}\n", name_of(cut.kernel));
}

}  // namespace cli
