#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

/// A `.npy` file with a row for each edge of a chunk, or for each node of a type. A row has one weight or, for a
/// node, several.
class weight_file {
 public:
  explicit weight_file(const std::filesystem::path& path);

  std::size_t columns() const { return array_.values_per_row(); }

  /// `first` counts weights, row after row.
  void read(std::uint64_t first, std::span<std::int64_t> weights) const;

  void require_size(std::uint64_t rows) const;

 private:
  npy_array array_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/weight_file.ipp>
#endif
