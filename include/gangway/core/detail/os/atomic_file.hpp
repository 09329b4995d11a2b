#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <sys/stat.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A file that appears complete at `commit`, or not at all. Until then an older file of that name is untouched.
///
/// The data goes to an unnamed file (`O_TMPFILE`), so even SIGKILL leaves nothing behind. A file system without those,
/// such as NFS, gets a hidden `.gangway-*.part` beside the target. Pipes, devices, `-` and `/dev/stdout` cannot be
/// replaced, so they are written directly.
class atomic_file {
 public:
  /// `mode` is for a new file. One that is replaced keeps its permissions.
  explicit atomic_file(const std::filesystem::path& path, mode_t mode = 0666);

  /// For a `target` whose folder is made only before `commit`. The data waits in `folder`, and messages use `name`.
  atomic_file(const std::filesystem::path& folder, std::filesystem::path target, std::string name);

  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file();

  /// Writes are buffered, so a line at a time is fine.
  void write(std::string_view bytes);

  void flush();

  /// Does the slow part of `commit` in advance.
  void sync();

  /// Syncs the data to disk, and then links or renames it into place. Call it once.
  void commit();

  /// Like `commit`, but returns false rather than replace a file. `commit` may follow.
  bool commit_if_absent();

  /// Deletes `file` if it is a `.part` file whose writer is gone.
  static void delete_if_abandoned(const std::filesystem::path& file);

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10;

  void open_temporary(const std::filesystem::path& folder, mode_t mode);

  static std::filesystem::path temporary_name_in(const std::filesystem::path& folder);

  bool link_as(const std::filesystem::path& name) const;

  void write_through(std::string_view bytes) const { check(write_all(file_.get(), bytes)); }

  void check(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_;     ///< Empty for a stream.
  std::filesystem::path temporary_;  ///< The temporary file's name, while it has one.
  descriptor file_;
  std::string pending_;
};

/// Writes a whole file through an `atomic_file`.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Writes to `stdout` or `stderr` at once, for progress and logs. For a result, use `write_file("-", ...)`.
void print_now(std::FILE* stream, std::string_view text);

/// Like `mkdir -p`.
void make_folder(const std::filesystem::path& folder);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/atomic_file.ipp>
#endif
