#pragma once

#include <algorithm>
#include <numeric>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/dispatch/dgl_graph_file.hpp>
#include <gangway/graph/detail/dispatch/dgl_tensor_file.hpp>
#include <gangway/graph/detail/dispatch/dgl_writer.hpp>
#include <gangway/graph/detail/dispatch/halo.hpp>

namespace gangway::detail {

/// A partition's local nodes are its own and then its halo, each by shuffled ID and with all types in one sequence.
class dgl_writer final : public partition_writer {
 public:
  explicit dgl_writer(const dispatch_plan& plan) : plan_{plan}, numbering_{plan} {}

  id_ranges::order key_order() const override { return id_ranges::order::by_partition; }

  row_files layout_of(row_kind kind, std::uint32_t partition) const override {
    const auto& types = types_of(plan_, kind);
    const auto folder = plan_.folder_of(partition);
    std::size_t feature_count = 0;
    for (const output_type& type : types) feature_count += type.features.size();
    const bool of_nodes = kind == row_kind::nodes;
    auto ids = dgl_tensor_file(folder / (of_nodes ? "orig_nids.dgl" : "orig_eids.dgl"), types.size());
    auto features = dgl_tensor_file(folder / (of_nodes ? "node_feat.dgl" : "edge_feat.dgl"), feature_count);
    row_files rows;
    for (std::size_t type = 0; type < types.size(); ++type) {
      const std::int64_t count = ranges_of(plan_, kind).count(type, partition);
      put_dgl_string(ids, types[type].name);
      auto& arrays = rows.types.emplace_back();
      arrays.original_ids = put_dgl_array(ids, element_type::int64, {count});
      for (const output_feature& feature : types[type].features) {
        put_dgl_string(features, fmt::format("{}/{}", types[type].name, feature.source->name));
        arrays.features.push_back(put_dgl_array(features, feature.type, feature.shape(count)));
      }
    }
    rows.files = {std::move(ids), std::move(features)};
    return rows;
  }

  void write_nodes(std::uint32_t partition, std::span<const std::int64_t> halo_counts) override {
    const std::int64_t halo_size = std::reduce(halo_counts.begin(), halo_counts.end());
    const dgl_graph_file file = graph_file(partition, halo_size);
    file.layout.create();
    for (std::size_t type = 0; type < plan_.nodes.types(); ++type) {
      write_owned(file.nodes, plan_.nodes.offset_in_partition(type, partition), plan_.nodes.count(type, partition),
                  plan_.nodes.first(partition), type);
    }
    // A new file is all zeros, so `inner_node` is right for the halo.
    for_each_halo_run(plan_, partition, halo_size, [&](std::size_t type, std::int64_t position, auto ids) {
      const std::int64_t first = plan_.nodes.count(partition) + position;
      integers_.write(file.nodes.ids, first, ids.size(), [ids](std::size_t at) { return ids[at]; });
      fill(file.nodes.types, first, ids.size(), type);
    });
  }

  void write_edges(std::uint32_t partition, std::int64_t begin, std::int64_t end) override {
    const dgl_graph_file file = graph_file(partition, plan_.halos.count(partition));
    for (std::size_t type = 0; type < plan_.edges.types(); ++type) {
      const std::int64_t offset = plan_.edges.offset_in_partition(type, partition);
      const std::int64_t first = std::max(begin, offset);
      const std::int64_t last = std::min(end, offset + plan_.edges.count(type, partition));
      if (first >= last) continue;
      write_ends(file, partition, plan_.schema.edge_types[type], first, last);
      write_owned(file.edges, first, last - first, plan_.edges.first(partition), type);
    }
  }

  void describe(json_object& config) const override {
    for (std::uint32_t partition = 0; partition < plan_.partitions; ++partition) {
      const auto folder = plan_.folder_of(partition).filename().string();
      config.add(fmt::format("part-{}", partition), json_object{}
                                                        .add("node_feats", folder + "/node_feat.dgl")
                                                        .add("edge_feats", folder + "/edge_feat.dgl")
                                                        .add("part_graph", folder + "/graph.dgl"));
    }
  }

 private:
  dgl_graph_file graph_file(std::uint32_t partition, std::int64_t halo_size) const {
    return {plan_.folder_of(partition) / "graph.dgl", plan_.nodes.count(partition) + halo_size,
            plan_.edges.count(partition)};
  }

  void fill(const file_array& array, std::int64_t first, std::size_t count, std::uint64_t value) {
    integers_.write(array, first, count, [value](std::size_t /*at*/) { return value; });
  }

  /// Writes the fields of `count` nodes or edges of one type, from local number `first` on.
  void write_owned(const dgl_graph_file::fields& fields, std::int64_t first, std::size_t count,
                   std::int64_t first_id_of_partition, std::size_t type) {
    integers_.write(fields.ids, first, count, [id = first_id_of_partition + first](std::size_t at) { return id + at; });
    fill(fields.types, first, count, type);
    fill(fields.inner, first, count, 1);
  }

  void write_ends(const dgl_graph_file& file, std::uint32_t partition, const output_type& type, std::int64_t begin,
                  std::int64_t end) {
    const integer_reader sources{plan_.sources(partition)}, destinations{plan_.destinations(partition)};
    const local_numbering::bases added{plan_.nodes.offset_in_partition(type.source, partition),
                                       plan_.nodes.count(partition)};
    const std::int64_t first_destination = plan_.nodes.offset_in_partition(type.destination, partition);
    const auto most = static_cast<std::int64_t>(plan_.memory_bytes / 4 / sizeof(std::uint64_t));
    const std::int64_t block_edges = numbering_.fits() ? std::min<std::int64_t>(most, 1 << 16) : most;
    for (; begin < end; begin += block_edges) {
      const auto nodes = block_.first(std::min(block_edges, end - begin));
      const std::string_view bytes{reinterpret_cast<const char*>(nodes.data()), nodes.size_bytes()};
      sources.read(begin, nodes);
      numbering_.translate(partition, type.source, added, nodes);
      file.sources.write(begin, bytes);
      destinations.read(begin, nodes);
      for (std::uint64_t& node : nodes) node += first_destination;
      file.destinations.write(begin, bytes);
    }
  }

  const dispatch_plan& plan_;
  local_numbering numbering_;
  large_buffer<std::uint64_t> block_;
  integer_writer integers_;
};

GANGWAY_INLINE std::unique_ptr<partition_writer> make_dgl_writer(const dispatch_plan& plan) {
  for (const row_kind kind : {row_kind::nodes, row_kind::edges}) {
    for (const output_type& type : types_of(plan, kind)) {
      for (const output_feature& feature : type.features) {
        if (dgl_supports(feature.type)) continue;
        fail(errc::unsupported, "the feature {} of {} is {}, which DGL lacks; save it as int64, or use the npy format",
             feature.source->name, type.name, name_of(feature.type));
      }
    }
  }
  return std::make_unique<dgl_writer>(plan);
}

}  // namespace gangway::detail
