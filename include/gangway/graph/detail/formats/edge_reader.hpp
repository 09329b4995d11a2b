#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <gangway/graph/detail/formats/text/column.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// Takes the typed IDs of some edges' sources and destinations.
using edge_visitor = std::function<void(std::span<const std::int64_t>, std::span<const std::int64_t>)>;

/// An open edge chunk, of any format.
class edge_reader {
 public:
  virtual ~edge_reader() = default;

  /// Calls `visit` as often as it takes to pass one piece. Each ID has been checked against its type's count.
  virtual void read(piece part, const edge_visitor& visit) = 0;

  /// Cut into more pieces than this, the chunk has some that are empty.
  virtual std::uint64_t most_pieces() const { return UINT64_MAX; }
};

/// Set before `main` in a program that includes graph/parquet.hpp, so that no other has to link Arrow.
inline std::unique_ptr<edge_reader> (*open_parquet)(const input_file&, std::array<column, 2>) = nullptr;

}  // namespace gangway::detail
