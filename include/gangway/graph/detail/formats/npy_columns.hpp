#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/formats/table.hpp>

namespace gangway::detail {

/// A `.npy` file as a table, with a column for each value in a row of the array.
class npy_columns final : public table {
 public:
  explicit npy_columns(npy_array array);

  void read(std::span<const table_field> fields, const rows_visitor& visit) override;
  std::vector<std::int64_t> row_shape() const override { return {array_.shape().begin() + 1, array_.shape().end()}; }
  std::optional<std::uint64_t> rows() const override { return array_.shape().front(); }

 private:
  npy_array array_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/npy_columns.ipp>
#endif
