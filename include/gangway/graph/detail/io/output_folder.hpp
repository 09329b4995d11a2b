#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Creates a folder to write to. The destructor removes the folders that it created, if they are still empty.
class output_folder {
 public:
  explicit output_folder(std::filesystem::path path);
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;
  ~output_folder();

  const std::filesystem::path& path() const { return path_; }

  /// Fails early when the output cannot possibly fit on the disk.
  void require_free_space(std::uint64_t min_bytes) const;

 private:
  std::filesystem::path path_;
  std::vector<std::filesystem::path> created_;  ///< The innermost first.
};

bool path_exists(const std::filesystem::path& path);

/// Writers remove a folder's metadata file before they replace its other files. A run that is killed halfway then
/// leaves no readable mix of old and new.
void remove_if_exists(const std::filesystem::path& file);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/output_folder.ipp>
#endif
