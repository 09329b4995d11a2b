// Reads the edges of a dataset, whatever their format, in pieces that members can share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {
class chunk_reader;
}  // namespace detail

/// A few thousand consecutive edges of one type, as they are stored: an undirected edge comes once. The IDs are typed,
/// and have been checked against the node counts. The spans are valid only during the call.
struct edge_batch {
  std::size_t type = 0;  ///< An index into `dataset::edge_types`.
  std::span<const std::int64_t> sources;
  std::span<const std::int64_t> destinations;
};

using edge_callback = std::function<void(const edge_batch&)>;

/// Collective. Passes this member's share of the edges to `visit`, which must not use the group. The shares have about
/// the same number of bytes, and in rank order they are the whole dataset in its order. Returns, for each edge type,
/// the typed ID of this member's first edge. Bad input on any member is thrown on all, and leaves the group usable.
std::vector<std::int64_t> read_edges(process_group& group, const dataset& graph, const edge_callback& visit);

struct edge_reader_options {
  std::uint64_t item_bytes = 1 << 20;  ///< A compressed chunk, or a Parquet row group, is one item at any size.
  /// Make one item of each chunk that has weights, so that an edge's row in its weights is known without counting.
  bool whole_weighted_chunks = false;
};

/// Splits a dataset's edges into numbered items, for `work_items`. They depend on the files alone, so any member may
/// take any of them, in a group of any size. It does not communicate.
class edge_reader {
 public:
  /// Where an item lies.
  struct place {
    std::size_t type = 0;
    std::size_t chunk = 0;         ///< An index into the type's `chunks`.
    std::size_t chunk_number = 0;  ///< Counted over all types.
  };

  /// Keeps the chunk of the last item open, since the next is probably in it too. Each thread needs its own.
  class open_chunk {
    friend edge_reader;
    std::size_t number_ = SIZE_MAX;
    std::shared_ptr<detail::chunk_reader> reader_;
  };

  /// Opens every chunk, so that a missing one is reported before the work starts. `graph` must outlive the reader.
  explicit edge_reader(const dataset& graph, const edge_reader_options& options = {});

  std::size_t items() const { return first_items_.back(); }
  std::size_t chunks() const { return places_.size(); }
  std::uint64_t bytes() const { return bytes_; }

  const place& place_of(std::size_t item) const;

  /// Passes the edges of one item to `visit`, in order.
  void read(std::size_t item, const edge_callback& visit) const;
  void read(std::size_t item, open_chunk& open, const edge_callback& visit) const;

  /// Throws if the metadata declares other counts than were found. The index is `place::chunk_number`.
  void check_counts(std::span<const std::int64_t> edges_per_chunk) const;

 private:
  friend std::vector<std::int64_t> read_edges(process_group&, const dataset&, const edge_callback&);

  const dataset* graph_;
  std::vector<place> places_;
  std::vector<std::size_t> first_items_{0};  ///< Of each chunk, and then the number of items.
  std::vector<std::uint64_t> chunk_bytes_;
  std::uint64_t bytes_ = 0;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/edge_reader.ipp>
#endif
