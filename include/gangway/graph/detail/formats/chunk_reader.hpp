#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// Receives a batch of edges, as the typed IDs of their sources and of their destinations.
using edge_visitor = std::function<void(std::span<const std::int64_t>, std::span<const std::int64_t>)>;

/// An open edge chunk, of any format.
class chunk_reader {
 public:
  virtual ~chunk_reader() = default;

  /// Passes the edges of one split to `visit`, in batches. Each ID has been checked against its type's node count.
  virtual void read(even_split part, const edge_visitor& visit) = 0;

  /// With more splits than this, some would be empty.
  virtual std::uint64_t max_splits() const { return UINT64_MAX; }
};

/// Null unless the program includes graph/parquet.hpp, which sets it before `main`. Other programs need not link Arrow.
inline std::unique_ptr<chunk_reader> (*parquet_reader_factory)(const input_file&, std::array<column, 2>) = nullptr;

}  // namespace gangway::detail
