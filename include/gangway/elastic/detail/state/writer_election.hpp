#pragma once

#include <cstdint>
#include <filesystem>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Chooses one writer among the members of a generation that share a folder, under whatever paths they see it. Each
/// tries to create the same marker file. Keep the object until all have tried, since it then deletes the marker.
class writer_election {
 public:
  writer_election(const std::filesystem::path& folder, std::uint64_t run, std::uint64_t generation);
  writer_election(const writer_election&) = delete;
  writer_election& operator=(const writer_election&) = delete;
  ~writer_election();

  /// Also true if the marker cannot be made, since two writers do no harm.
  bool won() const { return won_; }

  /// Deletes `file` if it is the marker that a killed member of an earlier generation left.
  static void delete_if_older(const std::filesystem::path& file, std::uint64_t run, std::uint64_t generation);

 private:
  std::filesystem::path marker_;
  bool won_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/writer_election.ipp>
#endif
