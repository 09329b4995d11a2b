#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// The SHA-256 of the paths, sizes and modification times of some files. Hashing their contents would cost a resumed
/// job more than starting again.
using file_fingerprint = std::array<unsigned char, 32>;

/// What a checkpoint records of the job's input.
struct input_fingerprints {
  file_fingerprint dataset{};
  file_fingerprint partitioning{};
};

/// A partitioning that does not come from files is loaded, and known by its content.
input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts);

/// What release 0.1 recorded: it left out features and weights, and took every partitioning for files.
input_fingerprints first_release_fingerprints_of(const dataset& graph, const assignment& parts);

/// The sources of a partitioning's types, which may or may not be files.
std::vector<std::filesystem::path> sources_of(const assignment& parts);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/fingerprint.ipp>
#endif
