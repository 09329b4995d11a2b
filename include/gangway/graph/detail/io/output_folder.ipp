#pragma once

#include <algorithm>
#include <cerrno>
#include <utility>

#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>

namespace gangway::detail {

GANGWAY_INLINE output_folder::added_file::added_file(const std::filesystem::path& folder,
                                                     const std::filesystem::path& name)
    : staged{staged_folder_of(folder) / name}, file{folder, staged, (folder / name).string()} {}

GANGWAY_INLINE output_folder::output_folder(std::filesystem::path path,
                                            const std::vector<std::filesystem::path>& inputs)
    : path_{std::move(path)}, inputs_{inputs} {
  for (auto folder = path_; folder.has_relative_path() && !path_exists(folder); folder = folder.parent_path()) {
    created_.push_back(folder);
  }
  make_folder(path_);
  if (!lock_.try_lock(path_)) {
    fail(errc::invalid_argument, "another process is writing to {}; wait for it, or choose another folder",
         path_.string());
  }
  recover_folder(path_);
}

GANGWAY_INLINE output_folder::output_folder(take_over /*tag*/, std::filesystem::path path,
                                            const std::vector<std::filesystem::path>& inputs)
    : path_{std::move(path)}, inputs_{inputs} {
  lock_.try_lock(path_);
  take_over_folder(path_);
}

GANGWAY_INLINE output_folder::~output_folder() {
  open_files_.clear();
  if (may_be_taken_over_) return;
  // After a failure in the middle of a commit, the staged files are the only copy of the new version.
  if (!keeps_staging_ && !has_unfinished_commit(path_)) remove_staging(path_);
  for (const auto& folder : created_) ::rmdir(folder.c_str());
}

GANGWAY_INLINE void output_folder::require_free_space(std::uint64_t min_bytes) const {
  std::error_code problem;
  // Some file systems report a capacity of 0.
  if (const auto disk = space(path_, problem); !problem && disk.capacity > 0 && disk.free < min_bytes) {
    fail(errc::system, "{} has room for {} bytes, and at least {} are needed", path_.string(), disk.free, min_bytes);
  }
}

GANGWAY_INLINE atomic_file& output_folder::add(const std::filesystem::path& name) {
  inputs_.refuse_to_write(path_ / name);
  return open_files_.emplace_back(path_, name).file;
}

GANGWAY_INLINE std::filesystem::path output_folder::close(atomic_file& file) {
  const auto added = std::ranges::find(open_files_, &file, [](added_file& each) { return &each.file; });
  std::filesystem::path staged = added->staged;
  lock_.lock_staging(path_);
  make_folder(staged.parent_path());
  file.commit();
  open_files_.erase(added);
  return staged;
}

GANGWAY_INLINE void output_folder::remove(const std::filesystem::path& name) {
  const auto remove_file = [&](const std::filesystem::path& file) {
    inputs_.refuse_to_write(path_ / file);
    removed_.insert(file.lexically_normal());
  };
  std::error_code absent;
  if (!is_directory(symlink_status(path_ / name, absent))) return remove_file(name);
  for (const auto& file : files_under(path_ / name)) remove_file(name / file);
}

GANGWAY_INLINE std::filesystem::path output_folder::open_work_folder() {
  lock_.lock_staging(path_);
  make_folder(work_folder_of(path_));
  return work_folder_of(path_);
}

GANGWAY_INLINE void output_folder::adopt(const std::filesystem::path& prepared) {
  for (const auto& name : files_under(prepared)) inputs_.refuse_to_write(path_ / name);
  move_path(prepared, staged_folder_of(path_));
  keeps_staging_ = false;
  std::error_code ignored;
  remove_all(work_folder_of(path_), ignored);  // Before the sync, so that it need never reach the disk.
  sync_tree(staged_folder_of(path_));
}

GANGWAY_INLINE void output_folder::commit(const std::filesystem::path& index) {
  for (added_file& added : open_files_) added.file.sync();
  // From here on files have names, and Ctrl-C would leave them behind.
  const signals_blocked uninterrupted;
  const bool has_new_names = !open_files_.empty();
  while (!open_files_.empty()) close(open_files_.front().file);
  if (has_new_names) sync_tree(staged_folder_of(path_));
  commit_staged_files(path_, index, removed_);
  keeps_staging_ = true;  // Ours is gone, and the next writer may already have one.
}

GANGWAY_INLINE bool path_exists(const std::filesystem::path& path) { return ::access(path.c_str(), F_OK) == 0; }

}  // namespace gangway::detail
