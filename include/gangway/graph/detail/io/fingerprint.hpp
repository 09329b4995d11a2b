#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// Tells one set of files from another, and from itself after an edit, by their paths, sizes and times of change.
/// Hashing what they hold would cost a resumed job more than starting again.
using fingerprint = digest;

struct input_fingerprints {
  fingerprint dataset{};
  fingerprint partitioning{};
};

input_fingerprints fingerprints_of(const dataset& graph, const assignment& parts);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/fingerprint.ipp>
#endif
