#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include <gangway/graph/dataset.hpp>

namespace support {

/// The partitions of each type's nodes, read with none of the code under test.
inline std::vector<std::vector<std::uint32_t>> plain_partitions(const gangway::dataset& graph,
                                                                const std::filesystem::path& folder) {
  std::vector<std::vector<std::uint32_t>> by_type;
  for (const auto& type : graph.node_types) {
    std::ifstream lines{folder / (type.name + ".txt")};
    by_type.emplace_back(std::istream_iterator<std::uint32_t>{lines}, std::istream_iterator<std::uint32_t>{});
  }
  return by_type;
}

}  // namespace support
