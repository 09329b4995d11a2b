#pragma once

#include <algorithm>
#include <numeric>

#include <gangway/graph/detail/dispatch/csc_builder.hpp>
#include <gangway/graph/detail/dispatch/halo.hpp>
#include <gangway/graph/detail/dispatch/npy_names.hpp>
#include <gangway/graph/detail/dispatch/npy_writer.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>

namespace gangway::detail {

/// Each node type has local numbers of its own in a partition: the owned nodes and then the halo, by shuffled ID.
class npy_writer final : public partition_writer {
 public:
  explicit npy_writer(const dispatch_plan& plan) : plan_{plan}, numbering_{plan}, builder_{plan} {}

  id_ranges::order key_order() const override { return id_ranges::order::by_type; }

  row_files layout_of(row_kind kind, std::uint32_t partition) const override {
    const auto& types = types_of(plan_, kind);
    row_files rows;
    for (std::size_t type = 0; type < types.size(); ++type) {
      const std::int64_t count = ranges_of(plan_, kind).count(type, partition);
      const auto folder = folder_of(kind, type, partition);
      auto& arrays = rows.types.emplace_back();
      arrays.original_ids = add_integers(rows.files, folder / npy_names::ids, count);
      for (const output_feature& feature : types[type].features) {
        file_layout& file = rows.files.emplace_back(folder / npy_names::feature(feature.source->name));
        file.put(npy_header_for(feature.shape(count), feature.type));
        arrays.features.push_back(file.reserve(count, feature.row_bytes));
      }
    }
    return rows;
  }

  void write_nodes(std::uint32_t partition, std::span<const std::int64_t> halo_counts) override {
    std::vector<file_layout> files;
    std::vector<file_array> halos;
    std::vector<std::int64_t> halo_starts{0};
    for (std::size_t type = 0; type < halo_counts.size(); ++type) {
      halos.push_back(
          add_integers(files, folder_of(row_kind::nodes, type, partition) / npy_names::halo, halo_counts[type]));
      halo_starts.push_back(halo_starts.back() + halo_counts[type]);
    }
    for (const file_layout& file : files) file.create();
    for_each_halo_run(plan_, partition, halo_starts.back(), [&](std::size_t type, std::int64_t position, auto ids) {
      halos[type].write(position - halo_starts[type], bytes_of(ids));
    });
    for (std::size_t type = 0; type < plan_.edges.types(); ++type) {
      const csc_files csc = csc_files_of(type, partition);
      for (const file_layout& file : csc.files) file.create();
      builder_.write_offsets(partition, type, csc.indptr);
    }
  }

  void write_edges(std::uint32_t partition, std::int64_t begin, std::int64_t end) override {
    for (std::size_t type = 0; type < plan_.edges.types(); ++type) {
      const std::int64_t offset = plan_.edges.offset_in_partition(type, partition);
      const std::int64_t first = std::max<std::int64_t>(0, begin - offset);
      const std::int64_t last = std::min(end - offset, plan_.edges.count(type, partition));
      if (first < last) write_entries(partition, type, first, last);
    }
  }

  void describe(json_object& config) const override {
    const auto features_of = [&](row_kind kind) {
      json_object types;
      for (const output_type& type : types_of(plan_, kind)) {
        types.add(type.name, json_array(type.features, [](const output_feature& each) { return each.source->name; }));
      }
      return types;
    };
    config.add("format", npy_names::format).add("version", npy_names::version);
    config.add("undirected", plan_.graph.undirected);
    config.add("node_features", features_of(row_kind::nodes)).add("edge_features", features_of(row_kind::edges));
  }

 private:
  struct csc_files {
    std::vector<file_layout> files;
    file_array indptr, indices, edge_rows;
  };

  static std::string_view bytes_of(std::span<const std::uint64_t> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
  }

  static file_array add_integers(std::vector<file_layout>& files, const std::filesystem::path& path,
                                 std::int64_t count) {
    return files.emplace_back(path)
        .put(npy_header_for({count}, element_type::int64))
        .reserve(count, sizeof(std::int64_t));
  }

  std::filesystem::path folder_of(row_kind kind, std::size_t type, std::uint32_t partition) const {
    return plan_.folder_of(partition) / (kind == row_kind::nodes ? npy_names::nodes(type) : npy_names::edges(type));
  }

  csc_files csc_files_of(std::size_t type, std::uint32_t partition) const {
    const auto folder = folder_of(row_kind::edges, type, partition);
    const std::int64_t nodes = plan_.nodes.count(plan_.schema.edge_types[type].destination, partition);
    csc_files csc;
    csc.indptr = add_integers(csc.files, folder / npy_names::indptr, nodes + 1);
    csc.indices = add_integers(csc.files, folder / npy_names::indices, plan_.edges.count(type, partition));
    csc.edge_rows = add_integers(csc.files, folder / npy_names::edge_rows, plan_.edges.count(type, partition));
    return csc;
  }

  void write_entries(std::uint32_t partition, std::size_t type, std::int64_t begin, std::int64_t end) {
    const csc_files csc = csc_files_of(type, partition);
    const std::size_t source = plan_.schema.edge_types[type].source;
    const std::int64_t halo_base =
        plan_.nodes.count(source, partition) - plan_.halos.offset_in_partition(source, partition);
    while (begin < end) {
      const auto [sources, rows] = builder_.sort(partition, type, csc.indptr, begin, end);
      numbering_.translate(partition, source, {.owned = 0, .halo = halo_base}, sources);
      csc.indices.write(begin, bytes_of(sources));
      csc.edge_rows.write(begin, bytes_of(rows));
      begin += std::ssize(rows);
    }
  }

  const dispatch_plan& plan_;
  local_numbering numbering_;
  csc_builder builder_;
};

GANGWAY_INLINE std::unique_ptr<partition_writer> make_npy_writer(const dispatch_plan& plan) {
  return std::make_unique<npy_writer>(plan);
}

}  // namespace gangway::detail
