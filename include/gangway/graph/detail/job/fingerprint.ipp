#pragma once

#include <filesystem>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/graph/detail/job/fingerprint.hpp>

namespace gangway::detail {

/// Checkpoints store the result, so the hashed bytes must not change. A missing file is reported when it is read.
inline file_fingerprint fingerprint_of(const std::vector<std::filesystem::path>& files) {
  wire_writer hashed;
  for (const auto& file : files) {
    std::error_code ignored;
    struct stat status{};
    ::stat(file.c_str(), &status);
    hashed.put(weakly_canonical(file, ignored).string());
    hashed.put(status.st_size).put(status.st_mtim.tv_sec).put(status.st_mtim.tv_nsec);
  }
  return sha256({hashed.bytes()});
}

GANGWAY_INLINE input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts) {
  std::vector<std::filesystem::path> graph_files{graph.metadata}, partition_files;
  for (const auto& type : graph.edge_types)
    graph_files.insert(graph_files.end(), type.chunks.begin(), type.chunks.end());
  partition_files.reserve(parts.types.size());
  for (const auto& type : parts.types) partition_files.emplace_back(type.source);
  return {fingerprint_of(graph_files), fingerprint_of(partition_files)};
}

}  // namespace gangway::detail
