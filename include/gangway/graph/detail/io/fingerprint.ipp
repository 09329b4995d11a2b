#pragma once

#include <gangway/graph/detail/io/fingerprint.hpp>

namespace gangway::detail {

inline fingerprint fingerprint_of(const std::vector<std::filesystem::path>& files) {
  wire_writer facts;
  for (const auto& file : files) {
    std::error_code left_to_the_reader;
    struct stat seen{};
    ::stat(file.c_str(), &seen);
    facts.put(weakly_canonical(file, left_to_the_reader).string());
    facts.put(seen.st_size).put(seen.st_mtim.tv_sec).put(seen.st_mtim.tv_nsec);
  }
  return sha256({facts.bytes()});
}

GANGWAY_INLINE input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts) {
  std::vector<std::filesystem::path> of_graph{graph.metadata}, of_parts;
  for (const auto& type : graph.edge_types) of_graph.insert(of_graph.end(), type.chunks.begin(), type.chunks.end());
  of_parts.reserve(parts.types.size());
  for (const auto& type : parts.types) of_parts.emplace_back(type.source);
  return {fingerprint_of(of_graph), fingerprint_of(of_parts)};
}

}  // namespace gangway::detail
