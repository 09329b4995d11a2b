#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// Tells one set of files from another, and from itself after an edit, by their paths, sizes and times of change.
/// Hashing what they hold would cost a resumed job more than starting again.
using fingerprint = digest;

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

struct input_fingerprints {
  fingerprint dataset{};
  fingerprint partitioning{};
};

inline input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts) {
  std::vector<std::filesystem::path> of_graph{graph.metadata}, of_parts;
  for (const auto& type : graph.edge_types) of_graph.insert(of_graph.end(), type.chunks.begin(), type.chunks.end());
  of_parts.reserve(parts.types.size());
  for (const auto& type : parts.types) of_parts.emplace_back(type.source);
  return {fingerprint_of(of_graph), fingerprint_of(of_parts)};
}

}  // namespace gangway::detail
