#pragma once

#include <filesystem>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/import_options.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway {

/// Adds one type of edges, or features of nodes or edges, to the dataset in `folder`, and returns the whole dataset.
/// The files are read end to end. Each may be a folder of parts, a pipe, or `-` for the standard input. It takes about
/// 100 MiB of memory, whatever the graph's size.
///
/// The dataset changes in one step or not at all. Only a feature that is imported again is replaced, and with
/// `overwrite` an edge type.
dataset import_dataset(std::span<const std::filesystem::path> files, const std::filesystem::path& folder,
                       const import_options& options = {});

inline dataset import_dataset(const std::filesystem::path& file, const std::filesystem::path& folder,
                              const import_options& options = {}) {
  return import_dataset(std::span{&file, 1}, folder, options);
}

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/import.ipp>
#endif
