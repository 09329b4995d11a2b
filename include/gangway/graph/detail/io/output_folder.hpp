#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <set>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>
#include <gangway/graph/detail/io/protected_files.hpp>

namespace gangway::detail {

/// A set of changes to a folder that take effect together at `commit`, or not at all. Files that are neither added nor
/// removed stay as they are. Names are relative to the folder, and may lie in subfolders.
class output_folder {
 public:
  /// Creates the folder and locks it. Throws if another writer has it. No change may touch one of the `inputs`.
  explicit output_folder(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs = {});

  /// Continues the work of a writer that has died or frozen, whose lock it does not wait for.
  struct take_over {};
  output_folder(take_over /*tag*/, std::filesystem::path path, const std::vector<std::filesystem::path>& inputs);

  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;

  /// Discards what was not committed, and removes the folders that it created if they are empty.
  ~output_folder();

  const std::filesystem::path& path() const { return path_; }

  /// Fails early when the output cannot possibly fit on the disk.
  void require_free_space(std::uint64_t min_bytes) const;

  /// A new file, or the new content of one. It has no name until `close`, so a killed process leaves nothing behind.
  atomic_file& add(const std::filesystem::path& name);

  /// Finishes a file from `add` early, to free its descriptor. Returns where it can be read until the commit.
  std::filesystem::path close(atomic_file& file);

  /// Has the commit remove an existing file or subfolder, apart from what is added under the same names.
  void remove(const std::filesystem::path& name);

  /// Creates `work_folder_of(path())`, where other processes can prepare files. An earlier run's may be there.
  std::filesystem::path open_work_folder();

  /// Adds all files under `prepared`, which lies in the work folder, and removes the rest of that. It cannot be
  /// combined with `add`.
  void adopt(const std::filesystem::path& prepared);

  /// Leaves the work folder in place if there is no commit, so that a later run can resume.
  void keep_unfinished_work() { keeps_staging_ = true; }

  /// While this is set, nothing is discarded, because another writer may have taken over.
  void allow_take_over(bool allowed) { may_be_taken_over_ = allowed; }
  bool may_be_taken_over() const { return may_be_taken_over_; }

  /// `index` is the added file by which readers find the others, such as `metadata.json`.
  void commit(const std::filesystem::path& index);

 private:
  struct added_file {
    added_file(const std::filesystem::path& folder, const std::filesystem::path& name);

    std::filesystem::path staged;
    atomic_file file;
  };

  std::filesystem::path path_;
  protected_files inputs_;
  std::vector<std::filesystem::path> created_;  ///< The innermost first.
  folder_lock lock_;
  std::list<added_file> open_files_;
  std::set<std::filesystem::path> removed_;
  bool keeps_staging_ = false, may_be_taken_over_ = false;
};

bool path_exists(const std::filesystem::path& path);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/output_folder.ipp>
#endif
