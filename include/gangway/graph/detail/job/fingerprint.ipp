#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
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

/// Hashes the runs of equal partitions, so that the result does not depend on how a loader appends them.
class hashing_sink final : public assignment_sink {
 public:
  void append(std::span<const std::uint8_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint16_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint32_t> partitions) override { take(partitions); }

  void append_run(std::uint32_t partition, std::int64_t count) override {
    if (count == 0) return;
    if (runs_.empty() || runs_[runs_.size() - 2] != partition) {
      if (runs_.size() >= 1 << 12) finish();
      runs_.insert(runs_.end(), {partition, 0});
    }
    runs_.back() += count;
  }

  file_fingerprint finish() {
    hash_ = sha256({text_of(std::as_bytes(std::span{hash_})), text_of(std::as_bytes(std::span{runs_}))});
    runs_.clear();
    return hash_;
  }

 private:
  template <class Partition>
  void take(std::span<const Partition> partitions) {
    for (const auto partition : partitions) append_run(partition, 1);
  }

  std::vector<std::int64_t> runs_;  ///< A partition and a count for each.
  file_fingerprint hash_{};
};

inline file_fingerprint fingerprint_of(const assignment& parts) {
  const auto files = sources_of(parts);
  std::error_code absent;
  const auto is_file = [&](const auto& file) { return is_regular_file(file, absent); };
  if (std::ranges::all_of(files, is_file) || !parts.load) return fingerprint_of(files);
  hashing_sink sink;
  for (std::size_t type = 0; type < parts.types.size(); ++type) parts.load({.type = type}, sink);
  return sink.finish();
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
