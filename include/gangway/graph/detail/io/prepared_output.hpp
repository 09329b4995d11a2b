// For jobs whose workers prepare the output in the work folder, and whose driver commits it.
#pragma once

#include <filesystem>
#include <optional>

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

/// Where a driver's successor finds the files that were in `prepared`, or nothing if they are in place already.
inline std::optional<std::filesystem::path> left_to_commit(const std::filesystem::path& folder,
                                                           const std::filesystem::path& prepared,
                                                           const std::filesystem::path& index) {
  if (path_exists(prepared)) return prepared;
  if (path_exists(staged_folder_of(folder) / index) || !path_exists(folder / index)) return staged_folder_of(folder);
  return std::nullopt;
}

}  // namespace gangway::detail
