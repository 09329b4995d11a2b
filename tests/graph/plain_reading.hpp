// Reference readers for generated datasets, which use none of the code under test.
#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <gangway/graph/dataset.hpp>

namespace support {

/// The partitions of each type's nodes.
inline std::vector<std::vector<std::uint32_t>> plain_partitions(const gangway::dataset& graph,
                                                                const std::filesystem::path& folder) {
  std::vector<std::vector<std::uint32_t>> by_type;
  for (const auto& type : graph.node_types) {
    std::ifstream lines{folder / (type.name + ".txt")};
    by_type.emplace_back(std::istream_iterator<std::uint32_t>{lines}, std::istream_iterator<std::uint32_t>{});
  }
  return by_type;
}

/// Counts the edges whose ends lie in different partitions, in csv chunks as the generator writes them.
inline std::int64_t plain_cut_edges(const gangway::dataset& graph, const std::filesystem::path& folder) {
  const auto by_type = plain_partitions(graph, folder);
  std::int64_t cut = 0;
  std::string text;
  std::vector<std::uint32_t> ends;
  for (const auto& edges : graph.edge_types) {
    for (const auto& chunk : edges.chunks) {
      text.resize(file_size(chunk));
      std::ifstream{chunk}.read(text.data(), std::ssize(text));
      ends.clear();
      for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
        at = std::from_chars(at, end, ends.emplace_back()).ptr;
      }
      for (std::size_t at = 0; at < ends.size(); at += 2) {
        cut += by_type[edges.source].at(ends[at]) != by_type[edges.destination].at(ends.at(at + 1));
      }
    }
  }
  return cut;
}

}  // namespace support
