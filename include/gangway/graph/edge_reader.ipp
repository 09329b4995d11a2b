#pragma once

#include <algorithm>
#include <numeric>
#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/job/input_watch.hpp>
#include <gangway/graph/edge_reader.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

inline void check_edge_count(const dataset& graph, const dataset::edge_type& edges,
                             std::span<const std::int64_t> found) {
  const auto total = std::reduce(found.begin(), found.end());
  if (total == edges.count) return;
  std::size_t first_wrong = 0;
  std::string details = found.empty() ? "" : fmt::format(" (the first is {})", edges.chunks.front().string());
  if (edges.chunk_counts.size() == found.size() && !found.empty()) {
    const auto [actual, declared] = std::ranges::mismatch(found, edges.chunk_counts);
    first_wrong = actual - found.begin();
    details = fmt::format("; {} has {} instead of {}", edges.chunks[first_wrong].string(), *actual, *declared);
  }
  if (const auto title = found.empty() ? std::nullopt : title_of_chunk(edges, first_wrong)) {
    details += fmt::format("; {} was skipped as a title", *title);
  }
  fail(errc::bad_input, "{} declares {} edges of {}, but the chunks hold {}{}", graph.metadata.string(), edges.count,
       edges.name, total, details);
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE edge_reader::edge_reader(const dataset& graph, const edge_reader_options& options) : graph_{&graph} {
  for (std::size_t type = 0; type < graph.edge_types.size(); ++type) {
    const auto& edges = graph.edge_types[type];
    for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk) {
      const auto size = detail::open_edge_chunk(graph, edges, chunk).size();
      auto splits = detail::count_splits(size, options.item_bytes);
      if (options.whole_weighted_chunks && !edges.weights.empty()) splits = 1;
      if (splits > 1) splits = std::min(splits, detail::max_splits_of_chunk(graph, edges, chunk));
      places_.push_back({type, chunk, places_.size()});
      first_items_.push_back(items() + splits);
      chunk_bytes_.push_back(size);
      bytes_ += size;
    }
  }
}

GANGWAY_INLINE const edge_reader::place& edge_reader::place_of(std::size_t item) const {
  if (item >= items()) detail::fail(errc::out_of_range, "there is no item {} among the {} of edges", item, items());
  return places_[std::ranges::upper_bound(first_items_, item) - first_items_.begin() - 1];
}

GANGWAY_INLINE void edge_reader::read(std::size_t item, const edge_callback& visit) const {
  open_chunk open;
  read(item, open, visit);
}

GANGWAY_INLINE void edge_reader::read(std::size_t item, open_chunk& open, const edge_callback& visit) const {
  const place& where = place_of(item);
  if (open.number_ != where.chunk_number) {
    open.reader_ = detail::make_chunk_reader(*graph_, graph_->edge_types[where.type], where.chunk);
    open.number_ = where.chunk_number;
  }
  const std::size_t first = first_items_[where.chunk_number];
  open.reader_->read({item - first, first_items_[where.chunk_number + 1] - first},
                     [&](auto sources, auto destinations) { visit({where.type, sources, destinations}); });
}

GANGWAY_INLINE void edge_reader::check_counts(std::span<const std::int64_t> edges_per_chunk) const {
  if (edges_per_chunk.size() != chunks()) {
    detail::fail(errc::invalid_argument, "there are {} chunks, but {} counts", chunks(), edges_per_chunk.size());
  }
  for (const auto& edges : graph_->edge_types) {
    detail::check_edge_count(*graph_, edges, edges_per_chunk.first(edges.chunks.size()));
    edges_per_chunk = edges_per_chunk.subspan(edges.chunks.size());
  }
}

GANGWAY_INLINE std::vector<std::int64_t> read_edges(process_group& group, const dataset& graph,
                                                    const edge_callback& visit) {
  const auto files = detail::edge_files_of(graph);
  detail::input_watch watch;
  std::optional<edge_reader> reader;
  run_collectively(group, [&] {
    for (const auto& file : files) watch.add(file);
    // About 64 items for each member, so that the shares are even at any size.
    reader.emplace(graph, edge_reader_options{1 + edge_reader{graph, {UINT64_MAX}}.bytes() / 64 / group.size()});
  });
  detail::require_same_files(group, files);

  std::vector<std::int64_t> per_chunk(reader->chunks()), per_type(graph.edge_types.size());
  run_collectively(group, [&] {
    const detail::even_split share{std::uint64_t(group.rank()), std::uint64_t(group.size())};
    edge_reader::open_chunk open;
    std::uint64_t chunk_start = 0;
    for (std::size_t chunk = 0; chunk < reader->chunks(); chunk_start += reader->chunk_bytes_[chunk++]) {
      const std::size_t first = reader->first_items_[chunk], count = reader->first_items_[chunk + 1] - first;
      for (std::size_t at = 0; at < count; ++at) {
        // An item belongs to the member whose share of the bytes holds its first.
        const auto start = chunk_start + detail::even_split{at, count}.begin_in(reader->chunk_bytes_[chunk]);
        if (start < share.begin_in(reader->bytes()) || start >= share.end_in(reader->bytes())) continue;
        reader->read(first + at, open, [&](const edge_batch& batch) {
          per_chunk[chunk] += std::ssize(batch.sources);
          per_type[batch.type] += std::ssize(batch.sources);
          visit(batch);
        });
      }
    }
    watch.check();
  });
  group.allreduce(per_chunk, sum);
  run_collectively(group, [&] { reader->check_counts(per_chunk); });
  std::vector<std::int64_t> first_edges = per_type;
  group.scan(first_edges, sum);
  std::ranges::transform(first_edges, per_type, first_edges.begin(), std::minus{});
  return first_edges;
}

}  // namespace gangway
