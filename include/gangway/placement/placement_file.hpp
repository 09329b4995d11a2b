#pragma once

#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/placement/node.hpp>
#include <gangway/placement/request.hpp>

namespace gangway {

/// The contents of the JSON file that `gangway place` reads: the two arguments of `place`.
struct placement_file {
  std::vector<node> nodes;
  placement_request request;
};

/// Throws `errc::bad_input`, with the file's name, if it is unreadable or malformed. `place` validates the values.
placement_file read_placement_file(const std::filesystem::path& file);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/placement_file.ipp>
#endif
