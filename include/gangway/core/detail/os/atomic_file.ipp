#pragma once

#include <ctime>

#include <sys/file.h>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor_name.hpp>
#include <gangway/core/detail/random.hpp>

namespace gangway::detail {

GANGWAY_INLINE atomic_file::atomic_file(const std::filesystem::path& path, mode_t mode)
    : name_{path == "-" ? "the standard output" : path.string()} {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (const auto inherited = output_descriptor_named(path)) {
    file_ = descriptor{::fcntl(*inherited, F_DUPFD_CLOEXEC, 0)};
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = descriptor{::open(path.c_str(), O_WRONLY | O_CLOEXEC)};
  } else {
    std::error_code problem;
    // Resolve symbolic links, or the rename would replace the link itself.
    target_ = std::filesystem::weakly_canonical(std::filesystem::path{"."} / path, problem);
    if (problem) fail(errc::system, "cannot write {}: {}", name_, problem.message());
    open_temporary(target_.parent_path(), exists ? old.st_mode & 0777 : mode);
    if (exists && file_) ::fchmod(file_.get(), old.st_mode & 0777);  // Undo the umask.
  }
  check(static_cast<bool>(file_));
}

GANGWAY_INLINE atomic_file::atomic_file(const std::filesystem::path& folder, std::filesystem::path target,
                                        std::string name)
    : name_{std::move(name)}, target_{std::move(target)} {
  open_temporary(folder, 0666);
  check(static_cast<bool>(file_));
}

GANGWAY_INLINE atomic_file::~atomic_file() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

GANGWAY_INLINE void atomic_file::write(std::string_view bytes) {
  if (pending_.size() + bytes.size() > buffer_bytes) flush();
  if (bytes.size() > buffer_bytes) return write_through(bytes);
  pending_.append(bytes);
}

GANGWAY_INLINE void atomic_file::flush() {
  write_through(pending_);
  pending_.clear();
}

GANGWAY_INLINE void atomic_file::sync() {
  flush();
  if (!target_.empty()) check(::fdatasync(file_.get()) == 0);
}

GANGWAY_INLINE void atomic_file::commit() {
  sync();
  if (target_.empty()) return;
  if (temporary_.empty()) {
    if (link_as(target_)) return;
    // A link never replaces a file; only a rename does.
    check(errno == EEXIST && link_as(temporary_ = temporary_name_in(target_.parent_path())));
  }
  check(::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

GANGWAY_INLINE bool atomic_file::commit_if_absent() {
  sync();
  if (temporary_.empty() ? link_as(target_) : ::link(temporary_.c_str(), target_.c_str()) == 0) return true;
  // Some file systems have no links.
  if (errno == EEXIST || ::access(target_.c_str(), F_OK) == 0) return false;
  commit();
  return true;
}

GANGWAY_INLINE void atomic_file::delete_if_abandoned(const std::filesystem::path& file) {
  const std::string name = file.filename();
  if (!name.starts_with(".gangway-") || !name.ends_with(".part")) return;
  const descriptor part{::open(file.c_str(), O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)};
  struct stat status{};
  if (!part || ::fstat(part.get(), &status) != 0) return;
  // A writer holds the lock. Where there are no locks, only the file's age tells.
  constexpr std::time_t hour = 3600;
  const bool is_free = ::flock(part.get(), LOCK_EX | LOCK_NB) == 0;
  if (is_free || (errno != EWOULDBLOCK && std::time(nullptr) - status.st_mtime > hour)) ::unlink(file.c_str());
}

GANGWAY_INLINE void atomic_file::open_temporary(const std::filesystem::path& folder, mode_t mode) {
  file_ = descriptor{::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)};
  if (!file_ && errno == EOPNOTSUPP) {
    temporary_ = temporary_name_in(folder);
    file_ = descriptor{::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)};
  }
  if (file_) ::flock(file_.get(), LOCK_EX | LOCK_NB);  // For `delete_if_abandoned`.
}

GANGWAY_INLINE std::filesystem::path atomic_file::temporary_name_in(const std::filesystem::path& folder) {
  return folder / fmt::format(".gangway-{}-{}.part", ::getpid(), random_hex<4>());
}

GANGWAY_INLINE bool atomic_file::link_as(const std::filesystem::path& name) const {
  const auto unnamed = fmt::format("/proc/self/fd/{}", file_.get());
  return ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

GANGWAY_INLINE void atomic_file::check(bool succeeded) const {
  if (!succeeded) fail_system("cannot write {}", name_);
}

GANGWAY_INLINE void write_file(const std::filesystem::path& path, std::string_view content) {
  atomic_file file{path};
  file.write(content);
  file.commit();
}

GANGWAY_INLINE void print_now(std::FILE* stream, std::string_view text) {
  ::flockfile(stream);
  const bool printed = std::fflush(stream) == 0 && write_all(::fileno(stream), text);
  ::funlockfile(stream);
  if (!printed) fail_system("cannot write the standard {}", stream == stderr ? "error" : "output");
}

GANGWAY_INLINE void make_folder(const std::filesystem::path& folder) {
  std::error_code problem;
  create_directories(folder, problem);
  if (problem) fail(errc::system, "cannot make the folder {}: {}", folder.string(), problem.message());
}

}  // namespace gangway::detail
