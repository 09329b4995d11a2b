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
#include <gangway/core/detail/os/descriptor_name.hpp>
#include <gangway/core/detail/random.hpp>

namespace gangway::detail {

/// A file that appears whole at `commit`, or not at all; until then an older file of that name stays as it is.
///
/// The draft has no name, so even SIGKILL leaves nothing behind. Where the file system has no unnamed files (NFS) it
/// is a hidden `.gangway-*.part` beside the target. Pipes, devices, `-` and `/dev/stdout` cannot be replaced, and
/// get the bytes as they come.
class atomic_file {
 public:
  /// `mode` is for a new file. One that is replaced keeps its permissions.
  explicit atomic_file(const std::filesystem::path& path, mode_t mode = 0666);
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file();

  /// Small writes are gathered, so a line at a time is fine.
  void write(std::string_view bytes);

  void flush();

  /// Puts the bytes on disk, and then gives them their name. Call it once.
  void commit();

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10;

  void open_draft(const std::filesystem::path& path, mode_t mode);

  std::filesystem::path hidden_name() const;

  bool link_as(const std::filesystem::path& name) const;

  void write_through(std::string_view bytes) const { check(write_all(file_.get(), bytes)); }

  void check(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_;  ///< Empty for a stream.
  std::filesystem::path draft_;   ///< The draft's name, while it has one.
  descriptor file_;
  std::string pending_;
};

void write_file(const std::filesystem::path& path, std::string_view content);

/// For `stdout` or `stderr` as a stream that somebody follows. A result goes through `write_file("-", ...)`.
void print_now(std::FILE* stream, std::string_view text);

/// With the folders above it. It may exist already.
void make_folder(const std::filesystem::path& folder);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/atomic_file.ipp>
#endif
