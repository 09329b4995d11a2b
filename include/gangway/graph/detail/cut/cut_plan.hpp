#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/cut_report.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/formats/weight_file.hpp>

namespace gangway::detail {

/// What some items of a cut have counted. Tallies of different items merge by adding them, element by element.
using cut_tally = std::vector<std::int64_t>;

/// A cut as numbered items, each a piece of one edge chunk. The items depend on the files alone, so any member may
/// take any of them, in any order, in a group of any size. No communication happens here.
class cut_plan {
 public:
  /// The chunk of a member's last item, which its next is likely to be in too.
  struct open_chunk {
    std::size_t number = SIZE_MAX;
    std::unique_ptr<edge_reader> reader;
  };

  /// Opens every chunk, so that a missing one is reported before the work starts. `graph` must outlive the plan.
  cut_plan(const dataset& graph, std::uint32_t partitions, std::uint64_t item_bytes);

  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return bytes_; }

  /// The cut edges and their weight, then the edges of each chunk, then those of each type and partition.
  cut_tally empty_tally() const { return cut_tally(tally_size()); }
  std::size_t tally_size() const { return row_of(graph_.edge_types.size()); }

  /// How many items a member counts before all merge their tallies: enough that merging is a small part of the work.
  /// A long job takes more, since at each merge all wait for the slowest, but never much of the whole.
  std::uint64_t items_per_merge(int members) const;

  /// Appends the global IDs of an item's edges to `ends`: source, destination, source, and so on. After each few
  /// thousand it calls `on_more`, which may take them away.
  template <class OnMore>
  void read(std::size_t item, open_chunk& open, std::vector<std::int64_t>& ends, OnMore on_more) const {
    const std::size_t number = chunk_of(item);
    const auto [type, chunk, first_item] = places_[number];
    const auto& edges = graph_.edge_types[type];
    if (open.number != number) open = {number, reader_of_chunk(graph_, edges, chunk)};
    const auto append = [&](std::span<const std::int64_t> from, std::span<const std::int64_t> to) {
      const auto first_source = first_ids_[edges.source];
      const auto first_destination = first_ids_[edges.destination];
      ends.resize(ends.size() + 2 * from.size());
      const auto added = std::span{ends}.last(2 * from.size());
      for (std::size_t edge = 0; edge < from.size(); ++edge) {
        added[2 * edge] = first_source + from[edge];
        added[2 * edge + 1] = first_destination + to[edge];
      }
      on_more();
    };
    const std::size_t end_item = number + 1 < places_.size() ? places_[number + 1].first_item : items_;
    open.reader->read({item - first_item, end_item - first_item}, std::cref(append));
  }

  /// Counts some edges of an item, given the partitions of the IDs that `read` gave. An item goes whole, in order and
  /// once into a tally.
  void count(std::size_t item, std::span<const std::uint32_t> partitions, cut_tally& tally) const;

  /// The edges' part of the report, from the tally of all items. Fails unless they are as many as the metadata says.
  cut_report report(std::span<const std::int64_t> tally) const;

 private:
  static constexpr std::size_t totals = 2;

  struct chunk_place {
    std::size_t type;
    std::size_t chunk;  ///< Among those of its type.
    std::size_t first_item;
  };

  std::size_t chunk_of(std::size_t item) const;

  std::size_t row_of(std::size_t type) const { return totals + places_.size() + type * partitions_; }

  static std::int64_t weigh_cut(const std::filesystem::path& file, std::uint64_t first_edge,
                                std::span<const std::uint32_t> partitions);

  void check_count(const dataset::edge_type& edges, std::span<const std::int64_t> found) const;

  const dataset& graph_;
  std::size_t partitions_;
  std::uint64_t item_bytes_;
  std::vector<std::int64_t> first_ids_;  ///< The first global ID of each node type.
  std::vector<chunk_place> places_;
  std::size_t items_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/cut/cut_plan.ipp>
#endif
