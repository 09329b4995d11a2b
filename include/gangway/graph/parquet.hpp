#pragma once

// Include this in any one file of a program, and link gangway::parquet: edges and features may then be in Parquet.

#include <array>
#include <memory>

#include <gangway/graph/detail/formats/parquet_edges.hpp>

namespace gangway::detail {

inline const bool parquet_reader_registered = [] {
  parquet_reader_factory = [](const input_file& file, std::array<column, 2> columns) -> std::unique_ptr<chunk_reader> {
    return std::make_unique<parquet_edges>(file, std::move(columns));
  };
  parquet_table_factory = [](input_file file) -> std::unique_ptr<table> {
    return std::make_unique<parquet_table>(std::move(file));
  };
  return true;
}();

}  // namespace gangway::detail
