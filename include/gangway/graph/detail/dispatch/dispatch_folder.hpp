#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/prepared_output.hpp>

namespace gangway::detail {

/// The output of a dispatch, for the one process that owns it. It replaces an earlier dispatch and nothing else.
class dispatch_folder {
 public:
  /// Throws at once if the output would replace one of the `inputs`, or a file that no dispatch wrote.
  dispatch_folder(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs, bool resumable);

  /// For a driver's successor.
  dispatch_folder(output_folder::take_over tag, const std::filesystem::path& path,
                  const std::vector<std::filesystem::path>& inputs, bool resumable);

  void allow_take_over(bool allowed) { folder_.allow_take_over(allowed); }

  /// Puts the output of a finished attempt in place. A successor does whatever is left of that.
  void commit(const std::string& attempt);

 private:
  void remove_earlier_output();

  prepared_output folder_;
  std::filesystem::path work_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dispatch_folder.ipp>
#endif
