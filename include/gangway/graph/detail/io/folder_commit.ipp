#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>

namespace gangway::detail {

inline constexpr std::string_view staging_name = ".gangway-staging";

inline std::filesystem::path staging_of(const std::filesystem::path& folder) { return folder / staging_name; }

/// The name of the index file and then those of the files to remove, each followed by a zero byte.
inline std::filesystem::path journal_of(const std::filesystem::path& folder) { return staging_of(folder) / "journal"; }

/// Where the new folder is just before an exchange, and the old one just after it.
inline std::filesystem::path exchange_partner_of(const std::filesystem::path& real_folder) {
  return real_folder.parent_path() / fmt::format(".{}{}", real_folder.filename().string(), staging_name);
}

inline bool has_entry(const std::filesystem::path& path) {
  std::error_code absent;
  return exists(symlink_status(path, absent));
}

/// Whether `path` is `folder` or lies under it, once links are resolved.
inline bool lies_in(const std::filesystem::path& folder, const std::filesystem::path& path) {
  const auto resolved = [](const std::filesystem::path& given) {
    std::error_code problem;
    return (weakly_canonical("." / given, problem) / "").string();
  };
  return !resolved(folder).empty() && resolved(path).starts_with(resolved(folder));
}

inline void sync_to_disk(const std::filesystem::path& file_or_folder) {
  const descriptor open{::open(file_or_folder.c_str(), O_RDONLY | O_CLOEXEC)};
  // EINVAL comes from file systems that do not sync folders.
  if (!open || (::fsync(open.get()) != 0 && errno != EINVAL)) fail_to_write(file_or_folder);
}

/// A file system without locks, such as Lustre by default, refuses nobody.
inline bool is_locked_by_another(const descriptor& file) {
  return ::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

GANGWAY_INLINE std::filesystem::path staged_folder_of(const std::filesystem::path& folder) {
  return staging_of(folder) / "new";
}

GANGWAY_INLINE std::filesystem::path work_folder_of(const std::filesystem::path& folder) {
  return staging_of(folder) / "work";
}

GANGWAY_INLINE bool folder_lock::try_lock(const std::filesystem::path& folder) {
  folder_ = descriptor{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!folder_) fail_system("cannot open the folder {}", folder.string());
  if (is_locked_by_another(folder_)) return false;
  // Another writer may have exchanged the folder since it was opened.
  struct stat locked{}, named{};
  if (::fstat(folder_.get(), &locked) != 0 || ::stat(folder.c_str(), &named) != 0) return false;
  return locked.st_ino == named.st_ino && (!has_entry(staging_of(folder)) || try_lock_staging(folder));
}

GANGWAY_INLINE void folder_lock::lock_staging(const std::filesystem::path& folder) {
  if (staging_) return;
  make_folder(staging_of(folder));
  if (!try_lock_staging(folder)) fail(errc::invalid_argument, "another host is writing to {}", folder.string());
}

GANGWAY_INLINE bool folder_lock::try_lock_staging(const std::filesystem::path& folder) {
  descriptor file{::open((staging_of(folder) / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
  if (!file) fail_system("cannot write in {}", staging_of(folder).string());
  if (is_locked_by_another(file)) return false;
  staging_ = std::move(file);
  return true;
}

/// Whether the old folder holds nothing but what `gone` names, and the folders on the way to it.
inline bool holds_only(const std::filesystem::path& folder, const std::set<std::filesystem::path>& gone) {
  std::error_code problem;
  std::filesystem::recursive_directory_iterator entry{folder, problem};
  for (; !problem && entry != std::filesystem::recursive_directory_iterator{}; entry.increment(problem)) {
    const auto name = entry->path().lexically_relative(folder);
    const auto next = gone.lower_bound(name);
    if (name == staging_name) {
      entry.disable_recursion_pending();
    } else if (next == gone.end() || (*next != name && !next->native().starts_with(name.native() + '/'))) {
      return false;
    }
  }
  return !problem;
}

/// Returns false, with nothing changed, if that cannot be done.
inline bool exchange_with_staged(const std::filesystem::path& folder, const std::set<std::filesystem::path>& gone) {
  std::error_code problem;
  const auto real = canonical(folder, problem);
  struct stat old{};
  if (problem || ::stat(real.c_str(), &old) != 0 || old.st_uid != ::geteuid()) return false;
  if (lies_in(real, ".")) return false;
  const auto staged = staged_folder_of(real);
  const auto partner = exchange_partner_of(real);
  // Locked, so that the next writer waits until the old folder is gone.
  folder_lock successor;
  if (!successor.try_lock(staged) || ::chown(staged.c_str(), old.st_uid, old.st_gid) != 0) return false;
  if (::chmod(staged.c_str(), old.st_mode & 07777) != 0 || ::rename(staged.c_str(), partner.c_str()) != 0) return false;
  if (::renameat2(AT_FDCWD, partner.c_str(), AT_FDCWD, real.c_str(), RENAME_EXCHANGE) != 0) {
    move_path(partner, staged);
    return false;
  }
  // Another program may have added a file since the old folder was listed.
  for (const auto& name : files_under(partner)) {
    if (gone.contains(name) || *name.begin() == staging_name) continue;
    make_folder((real / name).parent_path());
    move_path(partner / name, real / name);
  }
  sync_to_disk(real.parent_path());
  remove_all(partner, problem);
  return true;
}

inline std::vector<std::filesystem::path> read_journal(const std::filesystem::path& folder) {
  const std::string journal = read_file(journal_of(folder));
  const auto names = words_of(journal, {"\0", 1});
  return {names.begin(), names.end()};
}

/// It may be repeated from any point.
inline void apply_journal(const std::filesystem::path& folder) {
  const auto names = read_journal(folder);
  const auto staged = staged_folder_of(folder);
  if (!names.empty() && has_entry(staged / names[0])) {
    auto others = files_under(staged);
    std::erase(others, names[0]);
    // If files are only added, the old index stays valid up to the last rename.
    if (std::ranges::any_of(others, [&](const auto& name) { return has_entry(folder / name); })) {
      ::unlink((folder / names[0]).c_str());
    }
    for (const auto& name : others) {
      make_folder((folder / name).parent_path());
      move_path(staged / name, folder / name);
    }
    move_path(staged / names[0], folder / names[0]);
  }
  for (std::size_t at = 1; at < names.size(); ++at) {
    std::filesystem::path name = names[at];
    ::unlink((folder / name).c_str());
    while (name.parent_path().has_relative_path()) ::rmdir((folder / (name = name.parent_path())).c_str());
  }
  sync_to_disk(folder);
  if (::unlink(journal_of(folder).c_str()) != 0) fail_system("cannot remove {}", journal_of(folder).string());
}

GANGWAY_INLINE void commit_staged_files(const std::filesystem::path& folder, const std::filesystem::path& index,
                                        std::set<std::filesystem::path> removed) {
  const auto staged = staged_folder_of(folder);
  auto gone = removed;
  for (const auto& name : files_under(staged)) {
    std::error_code absent;
    if (is_directory(symlink_status(folder / name, absent))) {
      fail(errc::invalid_argument, "cannot write {}: it is a folder", (folder / name).string());
    }
    gone.insert(name);
    removed.erase(name);
  }
  if (holds_only(folder, gone) && exchange_with_staged(folder, gone)) return;

  std::string journal = index.string() + '\0';
  for (const auto& name : removed) journal += name.string() + '\0';
  write_file(journal_of(folder), journal);
  sync_to_disk(staging_of(folder));
  apply_journal(folder);
  remove_staging(folder);
}

/// A folder may come from anybody, so its journal must not reach outside it, by `..` or through a link.
inline void check_journal(const std::filesystem::path& folder) {
  auto names = read_journal(folder);
  names.push_back(std::filesystem::path{staging_name} / "new" / "");
  if (has_entry(staged_folder_of(folder))) {
    for (auto& name : files_under(staged_folder_of(folder))) names.push_back(std::move(name));
  }
  for (const auto& name : names) {
    if (name.is_relative() && lies_in(folder, (folder / name).parent_path())) continue;
    fail(errc::bad_input, "{} holds a change to {}, which is outside {}; remove it", staging_of(folder).string(),
         excerpt(name.native()), folder.string());
  }
}

GANGWAY_INLINE void recover_folder(const std::filesystem::path& folder) {
  if (has_unfinished_commit(folder)) {
    check_journal(folder);
    apply_journal(folder);
  }
  std::error_code ignored;
  remove_all(staged_folder_of(folder), ignored);
  if (const auto real = canonical(folder, ignored); !real.empty()) remove_all(exchange_partner_of(real), ignored);
}

GANGWAY_INLINE void take_over_folder(const std::filesystem::path& folder) {
  if (has_unfinished_commit(folder)) return recover_folder(folder);
  std::error_code ignored;
  const auto real = canonical(folder, ignored);
  if (real.empty() || !has_entry(exchange_partner_of(real))) return;
  // The staging folder is in the old version, so it shows on which side of the exchange the writer stopped.
  if (has_entry(staging_of(real))) return move_path(exchange_partner_of(real), staged_folder_of(real));
  remove_all(exchange_partner_of(real), ignored);
}

GANGWAY_INLINE bool has_unfinished_commit(const std::filesystem::path& folder) { return has_entry(journal_of(folder)); }

GANGWAY_INLINE bool has_staged_files(const std::filesystem::path& folder) {
  std::error_code ignored;
  return has_entry(staging_of(folder)) || has_entry(exchange_partner_of(canonical(folder, ignored)));
}

/// `remove_all` needs a descriptor for each level, and running out of those is one of the failures to clean up after.
inline void remove_tree(const std::filesystem::path& path) {
  std::error_code ignored;
  std::vector<std::filesystem::path> children;
  if (is_directory(symlink_status(path, ignored)))
    children.assign(std::filesystem::directory_iterator{path, ignored}, {});
  for (const auto& child : children) remove_tree(child);
  remove(path, ignored);
}

GANGWAY_INLINE void remove_staging(const std::filesystem::path& folder) { remove_tree(staging_of(folder)); }

GANGWAY_INLINE void finish_interrupted_commit(const std::filesystem::path& folder) {
  if (!has_unfinished_commit(folder)) return;
  folder_lock lock;
  if (!lock.try_lock(folder)) fail(errc::bad_input, "{} is being replaced right now; try again", folder.string());
  recover_folder(folder);
  remove_staging(folder);
}

GANGWAY_INLINE std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> names;
  std::error_code problem;
  std::filesystem::recursive_directory_iterator entry{folder, problem};
  for (; !problem && entry != std::filesystem::recursive_directory_iterator{}; entry.increment(problem)) {
    if (!is_directory(entry->symlink_status(problem))) names.push_back(entry->path().lexically_relative(folder));
  }
  if (problem) fail(errc::system, "cannot list {}: {}", folder.string(), describe_error(problem));
  return names;
}

GANGWAY_INLINE void move_path(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) fail_system("cannot move {} to {}", from.string(), to.string());
}

GANGWAY_INLINE void sync_tree(const std::filesystem::path& folder) {
  // Each fsync waits for the disk, so for many files it is faster to sync those of other programs too.
  constexpr std::size_t many = 64;
  const auto files = files_under(folder);
  if (files.size() > many) return sync_file_system(folder);
  std::set<std::filesystem::path> names{""};
  for (auto name : files) {
    for (; !name.empty(); name = name.parent_path()) names.insert(name);
  }
  for (const auto& name : names) sync_to_disk(folder / name);
}

GANGWAY_INLINE void sync_file_system(const std::filesystem::path& folder) {
  const descriptor open{::open(folder.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!open || ::syncfs(open.get()) != 0) fail_to_write(folder);
}

GANGWAY_INLINE void fail_to_write(const std::filesystem::path& file) {
  const int cause = errno;
  fail(is_passing_io_error(cause) ? errc::io : errc::system, "cannot write {}: {}", file.string(),
       describe_error({cause, std::system_category()}));
}

}  // namespace gangway::detail
