// For jobs whose workers prepare the output in the work folder, and whose driver commits it.
#pragma once

#include <filesystem>
#include <functional>
#include <utility>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// `made_elsewhere` is something in `folder` that another process has made.
inline void require_shared_folder(const std::filesystem::path& made_elsewhere, const std::filesystem::path& folder,
                                  const process_group& group) {
  if (path_exists(made_elsewhere)) return;
  fail(errc::bad_input,
       "{} is not the same folder on host {} as on the others; choose one on a file system that all share",
       folder.string(), group.roster()[group.rank()].host);
}

/// The output of such a job, for its driver or for that one's successor.
class prepared_output : public output_folder {
 public:
  /// `index` is the file by which readers find the others.
  prepared_output(const std::filesystem::path& folder, const std::vector<std::filesystem::path>& inputs,
                  std::filesystem::path index)
      : output_folder{folder, inputs}, index_{std::move(index)} {}

  prepared_output(take_over tag, const std::filesystem::path& folder, const std::vector<std::filesystem::path>& inputs,
                  std::filesystem::path index)
      : output_folder{tag, folder, inputs}, index_{std::move(index)}, is_successor_{true} {}

  /// Puts the files under `prepared` in place, or does what is left of that. `remove_earlier` may call `remove`.
  void commit_prepared(std::filesystem::path prepared, const std::function<void()>& remove_earlier = {}) {
    if (is_successor_ && !path_exists(prepared)) {
      prepared = staged_folder_of(path());
      if (!path_exists(prepared / index_) && path_exists(path() / index_)) return remove_staging(path());
    }
    try {
      if (remove_earlier) remove_earlier();
      adopt(prepared);
      commit(index_);
    } catch (const error&) {
      // A driver that has frozen finds its files gone when it thaws, since its successor has committed them.
      const bool is_replaced = path_exists(path() / index_) && index_time() != earlier_index_time_;
      if (!may_be_taken_over() || !is_replaced || has_staged_files(path())) throw;
      sync_file_system(path());
    }
  }

 private:
  std::filesystem::file_time_type index_time() const {
    std::error_code absent;
    return last_write_time(path() / index_, absent);
  }

  std::filesystem::path index_;
  std::filesystem::file_time_type earlier_index_time_ = index_time();
  bool is_successor_ = false;
};

}  // namespace gangway::detail
