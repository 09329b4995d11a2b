// How a folder changes in one step. New files wait in a hidden staging folder inside it.
//
// If they replace everything, the two folders are exchanged by one system call. That is impossible on NFS, for a mount
// point or the current directory, and when other files must stay. A journal is then written first, and the files are
// renamed one by one while the index file is absent. If the process dies there, the next reader or writer finishes.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// The new files, under the names that they will have.
std::filesystem::path staged_folder_of(const std::filesystem::path& folder);

/// Scratch space on the same file system, which goes at the commit.
std::filesystem::path work_folder_of(const std::filesystem::path& folder);

/// The right to write a folder. The kernel releases it when the process dies.
class folder_lock {
 public:
  /// It creates no file. Returns false if another process has the lock.
  bool try_lock(const std::filesystem::path& folder);

  /// Creates the staging folder with a locked file in it, because NFS shows other hosts only the locks on files.
  void lock_staging(const std::filesystem::path& folder);

 private:
  bool try_lock_staging(const std::filesystem::path& folder);

  descriptor folder_;
  descriptor staging_;
};

/// The next four need the lock. The staged files must be on disk. `removed` names existing files that go unless a
/// staged file replaces them.
void commit_staged_files(const std::filesystem::path& folder, const std::filesystem::path& index,
                         std::set<std::filesystem::path> removed);

/// Finishes the commit of a writer that died, or drops the files that it had staged. Its work folder stays.
void recover_folder(const std::filesystem::path& folder);

/// For a writer that takes over from one that has died or frozen, and so may have no lock. Finishes that one's commit,
/// or puts its files back in `staged_folder_of(folder)`.
void take_over_folder(const std::filesystem::path& folder);

bool has_unfinished_commit(const std::filesystem::path& folder);

/// Whether anything of a writer is left in the folder or beside it, as it is until a commit has ended.
bool has_staged_files(const std::filesystem::path& folder);

void remove_staging(const std::filesystem::path& folder);

/// For readers, before they open a folder's index file.
void finish_interrupted_commit(const std::filesystem::path& folder);

/// Everything but folders, relative to `folder`. Links are not followed.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);

void move_path(const std::filesystem::path& from, const std::filesystem::path& to);

/// Makes the files and folders under `folder` survive a crash of this host.
void sync_tree(const std::filesystem::path& folder);

/// The same for everything on its file system.
void sync_file_system(const std::filesystem::path& folder);

/// Throws for the system call that just failed on an output file.
[[noreturn]] void fail_to_write(const std::filesystem::path& file);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/folder_commit.ipp>
#endif
