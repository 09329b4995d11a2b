#pragma once

#include <cerrno>
#include <string>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/elastic/detail/state/writer_election.hpp>

namespace gangway::detail {

/// The names sort by run and generation.
inline std::string writer_marker_name(std::uint64_t run, std::uint64_t generation) {
  return fmt::format(".gangway-{:016x}-{:016x}.writer", run, generation);
}

GANGWAY_INLINE writer_election::writer_election(const std::filesystem::path& folder, std::uint64_t run,
                                                std::uint64_t generation)
    : marker_{folder / writer_marker_name(run, generation)} {
  const descriptor made{::open(marker_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)};
  won_ = made || errno != EEXIST;
}

GANGWAY_INLINE writer_election::~writer_election() {
  if (won_) ::unlink(marker_.c_str());
}

GANGWAY_INLINE void writer_election::delete_if_older(const std::filesystem::path& file, std::uint64_t run,
                                                     std::uint64_t generation) {
  const std::string name = file.filename();
  if (name.starts_with(".gangway-") && name.ends_with(".writer") && name < writer_marker_name(run, generation)) {
    ::unlink(file.c_str());
  }
}

}  // namespace gangway::detail
