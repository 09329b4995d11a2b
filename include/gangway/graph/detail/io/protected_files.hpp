#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// The input files of a command, which none of its outputs may replace. They are known by inode, so that another
/// spelling or a link makes no difference. Streams and missing files are left out.
class protected_files {
 public:
  explicit protected_files(const std::vector<std::filesystem::path>& inputs);

  /// Throws `errc::invalid_argument` if `output` is one of them.
  void refuse_to_write(const std::filesystem::path& output) const;

 private:
  std::set<std::pair<std::uint64_t, std::uint64_t>> inodes_;  ///< Each with its device first.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/protected_files.ipp>
#endif
