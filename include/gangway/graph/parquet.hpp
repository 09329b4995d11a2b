#pragma once

// Include this in any one file of a program, and link gangway::parquet: `measure_cut` then reads Parquet edge chunks.

#include <array>
#include <memory>

#include <gangway/graph/detail/formats/parquet_table.hpp>

namespace gangway::detail {

inline const bool parquet_reader_registered = [] {
  parquet_reader_factory = [](const input_file& file, std::array<column, 2> columns) -> std::unique_ptr<edge_reader> {
    return std::make_unique<parquet_table>(file, std::move(columns));
  };
  return true;
}();

}  // namespace gangway::detail
