#pragma once

#include <array>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// The SHA-256 of the paths, sizes and modification times of some files. Hashing their contents would cost a resumed
/// job more than starting again.
using file_fingerprint = std::array<unsigned char, 32>;

struct input_fingerprints {
  file_fingerprint dataset{};
  file_fingerprint partitioning{};
};

input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/fingerprint.ipp>
#endif
