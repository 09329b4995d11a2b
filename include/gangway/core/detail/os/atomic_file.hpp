#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <sys/stat.h>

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
  explicit atomic_file(const std::filesystem::path& path, mode_t mode = 0666)
      : name_{path == "-" ? "the standard output" : path.string()} {
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (const auto inherited = output_descriptor_named(path)) {
      file_ = descriptor{::fcntl(*inherited, F_DUPFD_CLOEXEC, 0)};
    } else if (exists && !S_ISREG(old.st_mode)) {
      file_ = descriptor{::open(path.c_str(), O_WRONLY | O_CLOEXEC)};
    } else {
      open_draft(path, exists ? old.st_mode & 0777 : mode);
      if (exists && file_) ::fchmod(file_.get(), old.st_mode & 0777);  // The umask has narrowed them.
    }
    check(static_cast<bool>(file_));
  }
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file() {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  /// Small writes are gathered, so a line at a time is fine.
  void write(std::string_view bytes) {
    if (pending_.size() + bytes.size() > buffer_bytes) flush();
    if (bytes.size() > buffer_bytes) return write_through(bytes);
    pending_.append(bytes);
  }

  void flush() {
    write_through(pending_);
    pending_.clear();
  }

  /// Puts the bytes on disk, and then gives them their name. Call it once.
  void commit() {
    flush();
    if (target_.empty()) return;
    check(::fdatasync(file_.get()) == 0);
    if (draft_.empty()) {
      if (link_as(target_)) return;
      // A link never replaces a file; only a rename does.
      check(errno == EEXIST && link_as(draft_ = hidden_name()));
    }
    check(::rename(draft_.c_str(), target_.c_str()) == 0);
    draft_.clear();
  }

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10;

  void open_draft(const std::filesystem::path& path, mode_t mode) {
    std::error_code problem;
    // Through any symbolic link, which a rename would otherwise replace.
    target_ = std::filesystem::weakly_canonical(std::filesystem::path{"."} / path, problem);
    if (problem) fail(errc::system, "cannot write {}: {}", name_, problem.message());
    file_ = descriptor{::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)};
    if (file_ || errno != EOPNOTSUPP) return;
    draft_ = hidden_name();
    file_ = descriptor{::open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)};
  }

  std::filesystem::path hidden_name() const {
    return target_.parent_path() / fmt::format(".gangway-{}-{}.part", ::getpid(), random_hex<4>());
  }

  bool link_as(const std::filesystem::path& name) const {
    const auto unnamed = fmt::format("/proc/self/fd/{}", file_.get());
    return ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  void write_through(std::string_view bytes) const { check(write_all(file_.get(), bytes)); }

  void check(bool succeeded) const {
    if (!succeeded) fail_system("cannot write {}", name_);
  }

  std::string name_;
  std::filesystem::path target_;  ///< Empty for a stream.
  std::filesystem::path draft_;   ///< The draft's name, while it has one.
  descriptor file_;
  std::string pending_;
};

inline void write_file(const std::filesystem::path& path, std::string_view content) {
  atomic_file file{path};
  file.write(content);
  file.commit();
}

/// For `stdout` or `stderr` as a stream that somebody follows. A result goes through `write_file("-", ...)`.
inline void print_now(std::FILE* stream, std::string_view text) {
  ::flockfile(stream);
  const bool printed = std::fflush(stream) == 0 && write_all(::fileno(stream), text);
  ::funlockfile(stream);
  if (!printed) fail_system("cannot write the standard {}", stream == stderr ? "error" : "output");
}

/// With the folders above it. It may exist already.
inline void make_folder(const std::filesystem::path& folder) {
  std::error_code problem;
  create_directories(folder, problem);
  if (problem) fail(errc::system, "cannot make the folder {}: {}", folder.string(), problem.message());
}

}  // namespace gangway::detail
