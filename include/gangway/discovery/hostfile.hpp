#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::detail {
class rename_watch;
}  // namespace gangway::detail

namespace gangway::discovery {

/// The hosts in a file, one per line, in Horovod's or Open MPI's format. The file is read at each poll, so editing it
/// resizes the job. A pipe, such as the shell's `<(...)`, and `-`, the standard input, are read once, within a minute.
class hostfile {
 public:
  /// A host without a number has `default_slots`, or else one slot for each line that names it.
  explicit hostfile(std::filesystem::path file, std::optional<int> default_slots = std::nullopt);

  host_list discover(deadline until) const;

  /// False if the last call of `discover` found a file that had just been renamed into place.
  bool may_be_incomplete() const;

 private:
  host_list read(deadline until) const;

  std::filesystem::path file_;
  std::optional<int> default_slots_;
  std::optional<host_list> from_pipe_;
  std::shared_ptr<detail::rename_watch> watch_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/hostfile.ipp>
#endif
