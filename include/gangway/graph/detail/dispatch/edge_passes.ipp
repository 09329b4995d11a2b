#pragma once

#include <algorithm>

#include <gangway/graph/detail/dispatch/edge_passes.hpp>

namespace gangway::detail {

template <class Entry>
paged_table<Entry> open_node_table_as(const dispatch_plan& plan) {
  const auto load = [table = plan.node_table()](std::uint64_t first, std::span<Entry> entries) {
    integer_reader{table}.read_bytes(static_cast<std::int64_t>(first),
                                     {reinterpret_cast<char*>(entries.data()), entries.size_bytes()});
  };
  return {static_cast<std::uint64_t>(plan.graph.nodes()), plan.memory_bytes / 2, load};
}

GANGWAY_INLINE edge_passes::edge_passes(const dispatch_plan& plan, const partition_writer& format)
    : plan_{plan}, table_{open_node_table_as<std::uint32_t>(plan)}, scatter_{plan, format, row_kind::edges} {
  constexpr std::size_t bytes_per_edge = 28;  // Two ends, the row, and the place in the order.
  if (plan.node_table().row_bytes == 8) table_ = open_node_table_as<std::uint64_t>(plan);
  const bool fits = std::visit([](const auto& table) { return table.fits(); }, table_);
  const std::size_t most = std::min<std::uint64_t>(plan.memory_bytes / 4 / bytes_per_edge, INT32_MAX);
  scatter_batch_size_ = fits ? plan.batch_rows(bytes_per_edge, 4) : most;
  count_batch_size_ = fits ? std::min<std::size_t>(most, 1 << 12) : most;
}

GANGWAY_INLINE std::int64_t edge_passes::count(std::size_t item, std::span<std::int64_t> counts) {
  return read_batches(item, 0, count_batch_size_, [&](std::size_t size) {
    const auto destinations = destinations_.first(size);
    const int shift = plan_.index_bits;
    look_up(destinations);
    for (const std::uint64_t entry : destinations) ++counts[entry >> shift];
  });
}

GANGWAY_INLINE void edge_passes::scatter(std::size_t item) {
  const std::size_t type = plan_.edge_items[item].type;
  first_keys_.clear();
  for (std::uint32_t partition = 0; partition < plan_.partitions; ++partition) {
    first_keys_.push_back(plan_.keys.first(plan_.schema.edge_types[type].source, partition));
  }
  read_batches(item, scatter_.begin_item(type, plan_.edge_starts(item)), scatter_batch_size_, [&](std::size_t size) {
    look_up(sources_.first(size));
    look_up(destinations_.first(size));
    for (const auto& edges : scatter_.group(destinations_.first(size), plan_.index_bits)) write_ends(type, edges);
    scatter_.write_rows(rows_.first(size));
  });
}

GANGWAY_INLINE void edge_passes::write_ends(std::size_t type, const row_scatter::segment& edges) {
  const std::int64_t first = plan_.edges.offset_in_partition(type, edges.partition) + edges.position;
  const int shift = plan_.index_bits;
  const std::uint64_t index_mask = (std::uint64_t{1} << shift) - 1;
  const std::uint32_t* const entries = edges.entries.data();
  integers_.write(plan_.sources(edges.partition), first, edges.entries.size(),
                  [=, sources = sources_.data(), first_keys = first_keys_.data()](std::size_t at) {
                    const std::uint64_t node = sources[entries[at]];
                    return first_keys[node >> shift] + (node & index_mask);
                  });
  integers_.write(
      plan_.destinations(edges.partition), first, edges.entries.size(),
      [=, destinations = destinations_.data()](std::size_t at) { return destinations[entries[at]] & index_mask; });
}

GANGWAY_INLINE std::int64_t edge_passes::read_batches(std::size_t item, std::int64_t first_row, std::size_t batch_size,
                                                      const std::function<void(std::size_t)>& on_full) {
  const output_type& type = plan_.schema.edge_types[plan_.edge_items[item].type];
  const std::int64_t first_source = plan_.first_global_ids[type.source];
  const std::int64_t first_destination = plan_.first_global_ids[type.destination];
  std::uint64_t* const sources = sources_.first(batch_size).data();
  std::uint64_t* const destinations = destinations_.first(batch_size).data();
  std::uint64_t* const rows = rows_.first(batch_size).data();
  std::size_t size = 0;
  const auto append = [&](const std::int64_t* from, const std::int64_t* to, std::size_t count) {
    std::size_t at = size;
    std::int64_t row = first_row;
    for (std::size_t edge = 0; edge < count; ++edge, ++row) {
      sources[at] = first_source + from[edge];
      destinations[at] = first_destination + to[edge];
      rows[at++] = row;
      if (!type.mirrored || from[edge] == to[edge]) continue;
      sources[at] = destinations[at - 1];
      destinations[at] = sources[at - 1];
      rows[at++] = row;
    }
    size = at;
    first_row = row;
  };
  plan_.stored_edges.read(plan_.edge_items[item].item, open_, [&](const edge_batch& batch) {
    const auto from = type.reversed ? batch.destinations : batch.sources;
    const auto to = type.reversed ? batch.sources : batch.destinations;
    for (std::size_t done = 0; done < from.size();) {
      const std::size_t count = std::min(from.size() - done, (batch_size - size) / (type.mirrored ? 2 : 1));
      append(from.data() + done, to.data() + done, count);
      done += count;
      if (size + 2 > batch_size) on_full(std::exchange(size, 0));
    }
  });
  if (size > 0) on_full(size);
  return first_row;
}

GANGWAY_INLINE void edge_passes::look_up(std::span<std::uint64_t> ids) {
  std::visit([ids](auto& table) { table.look_up(ids); }, table_);
}

}  // namespace gangway::detail
