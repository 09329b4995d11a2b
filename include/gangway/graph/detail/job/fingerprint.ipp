#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/job/assignment_blocks.hpp>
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

inline file_fingerprint fingerprint_of(const assignment& parts) {
  const auto files = sources_of(parts);
  std::error_code absent;
  const auto is_file = [&](const auto& file) { return is_regular_file(file, absent); };
  if (std::ranges::all_of(files, is_file) || !parts.load) return fingerprint_of(files);
  file_fingerprint hash{};
  for (std::size_t type = 0; type < parts.types.size(); ++type) {
    load_in_blocks(parts, {.type = type}, 1 << 14, [&](std::span<const std::uint32_t> block) {
      hash = sha256({text_of(std::as_bytes(std::span{hash})), text_of(std::as_bytes(block))});
    });
  }
  return hash;
}

GANGWAY_INLINE input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts) {
  return {fingerprint_of(graph.files()), fingerprint_of(parts)};
}

GANGWAY_INLINE input_fingerprints first_release_fingerprints_of(const dataset& graph, const assignment& parts) {
  return {fingerprint_of(edge_files_of(graph)), fingerprint_of(sources_of(parts))};
}

GANGWAY_INLINE std::vector<std::filesystem::path> sources_of(const assignment& parts) {
  std::vector<std::filesystem::path> sources;
  sources.reserve(parts.types.size());
  for (const auto& type : parts.types) sources.emplace_back(type.source);
  return sources;
}

}  // namespace gangway::detail
