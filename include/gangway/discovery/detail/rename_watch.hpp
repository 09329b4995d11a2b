#pragma once

#include <filesystem>
#include <mutex>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// Notices that a file was replaced by a rename, and so is whole. A new inode would not prove that: the file may have
/// been deleted and begun again. It notices nothing that another host does over NFS, or if inotify is used up.
class rename_watch {
 public:
  explicit rename_watch(std::filesystem::path file) : file_{std::move(file)} {}

  /// The first call starts the watch, since most processes that construct a job's policy never call it.
  void begin_read();
  void end_read();

  /// Whether the last read was the first since a rename, with no other change before it ended.
  bool read_a_renamed_file() const;

 private:
  /// Returns whether there were any for the file.
  bool take_events();

  const std::filesystem::path file_;
  mutable std::mutex mutex_;  ///< Copies of a policy share one watch.
  descriptor events_;
  bool last_event_was_rename_ = false, read_a_renamed_file_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/rename_watch.ipp>
#endif
