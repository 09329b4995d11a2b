#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/table.hpp>
#include <gangway/graph/detail/io/unpack.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway::detail {

/// The files of one import, with each folder replaced by the parts in it.
class source_files {
 public:
  /// `scratch` is the dataset's folder, which also takes the temporary files.
  source_files(std::span<const std::filesystem::path> given, std::filesystem::path scratch);

  const std::vector<std::filesystem::path>& paths() const { return paths_; }

  /// For messages about all of them.
  const std::string& name() const { return name_; }

  const std::string& graph_name() const { return graph_name_; }

  /// Opens one at a time, as a regular file that is not compressed.
  void for_each(const file_visitor& visit) const;

 private:
  void add_folder(const std::filesystem::path& folder);

  std::filesystem::path scratch_;
  std::vector<std::filesystem::path> paths_;
  std::string name_;
  std::string graph_name_;
};

/// Opens a file or, by copying it to a temporary file in `scratch`, a stream.
input_file open_to_import(const std::filesystem::path& file, const std::filesystem::path& scratch);

import_options::file_format format_of(const input_file& file, const import_options& options);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/source_files.ipp>
#endif
