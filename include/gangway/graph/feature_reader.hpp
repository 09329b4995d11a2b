#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/element_type.hpp>

namespace gangway {

/// Reads the rows of a node or edge feature, whatever its chunks and their format. It keeps one chunk open, and decodes
/// a Parquet or compressed chunk to a temporary file, so read in ascending order. Use it from one thread at a time.
class feature_reader {
 public:
  /// Checks that the chunks agree in type and shape, and hold `rows` rows: the count of the node or edge type.
  feature_reader(dataset::feature feature, std::int64_t rows);
  feature_reader(feature_reader&&) noexcept;
  feature_reader& operator=(feature_reader&&) noexcept;
  ~feature_reader();

  element_type type() const { return type_; }

  /// The sizes after the first. It is empty for a 1-D array.
  const std::vector<std::int64_t>& row_shape() const { return row_shape_; }

  std::size_t row_bytes() const;

  /// Fills `bytes` with whole rows, from row `first` on. They are little-endian and in C order.
  void read(std::int64_t first, std::span<char> bytes);

 private:
  struct open_chunk;

  dataset::feature feature_;
  element_type type_ = element_type::float32;
  std::vector<std::int64_t> row_shape_;
  std::vector<std::int64_t> ends_;  ///< The row after each chunk.
  std::unique_ptr<open_chunk> open_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/feature_reader.ipp>
#endif
