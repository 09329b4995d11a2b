#pragma once

#include <algorithm>
#include <utility>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/detail/dispatch/npy_names.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>
#include <gangway/graph/detail/job/input_watch.hpp>
#include <gangway/graph/graph_partition.hpp>
#include <gangway/lookup/partition_config.hpp>

namespace gangway::detail {

/// Maps the arrays of one partition, and keeps the mappings in a list of the caller's.
class partition_mapper {
 public:
  static constexpr std::int64_t any_rows = -1;

  partition_mapper(std::filesystem::path folder, std::vector<std::shared_ptr<const void>>& mappings)
      : folder_{std::move(folder)}, mappings_{mappings} {}

  feature_view map(const std::filesystem::path& name, std::int64_t rows) {
    const npy_array array{input_file{folder_ / name}};
    const std::size_t size = array.file().size(), start = size - array.size() * size_of(array.type());
    if (size == 0 || array.shape().empty() || (rows != any_rows && std::cmp_not_equal(array.shape()[0], rows))) {
      array.reject_shape(rows == any_rows ? "it should have one dimension"
                                          : fmt::format("the config gives it {} rows", rows));
    }
    const descriptor file = open_to_read(array.file().path());
    void* const address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
    if (address == MAP_FAILED) fail_system("cannot map {}", array.name());
    mappings_.emplace_back(address, [size](void* mapped) { ::munmap(mapped, size); });

    const std::string_view header{static_cast<const char*>(address), start};
    if (header.find(numpy_descr(array.type())) == std::string_view::npos || start % size_of(array.type()) != 0 ||
        (array.in_fortran_order() && array.shape().size() > 1)) {
      fail(errc::bad_input, "{} cannot be mapped: it is not aligned, little-endian and in C order", array.name());
    }
    return {.type = array.type(),
            .shape = {array.shape().begin(), array.shape().end()},
            .bytes = {static_cast<const std::byte*>(address) + start, size - start}};
  }

  std::span<const std::int64_t> map_integers(const std::filesystem::path& name, std::int64_t rows) {
    const feature_view array = map(name, rows);
    if (array.type == element_type::int64 && array.shape.size() == 1) return array.values<std::int64_t>();
    fail(errc::bad_input, "{} should be a list of int64, but is {} [{}]", (folder_ / name).string(),
         name_of(array.type), fmt::join(array.shape, ", "));
  }

  /// `features` is the config's list for each type.
  graph_partition::rows map_rows(const std::filesystem::path& subfolder, const partition_map& ids, std::uint32_t type,
                                 std::uint32_t partition, const json_value& features) {
    graph_partition::rows rows{.name = ids.type_names()[type], .first_id = ids.ids_in(partition).begin};
    for (std::uint32_t before = 0; before < type; ++before) rows.first_id += count_of(ids.ids_in(partition, before));
    const std::int64_t count = count_of(ids.ids_in(partition, type));
    rows.ids = map_integers(subfolder / npy_names::ids, count);
    for (const json_value& name : features[rows.name].items()) {
      if (name.text().find('/') != std::string::npos) name.reject("should be a name without '/'");
      rows.features.push_back(map(subfolder / npy_names::feature(name.text()), count));
      rows.features.back().name = name.text();
    }
    return rows;
  }

 private:
  static std::int64_t count_of(id_range range) { return range.end - range.begin; }

  std::filesystem::path folder_;
  std::vector<std::shared_ptr<const void>>& mappings_;
};

inline json_value read_npy_config(const std::filesystem::path& file) {
  json_value config = json_value::load(file);
  if (const auto format = config.find("format"); !format || format->text() != npy_names::format) {
    fail(errc::bad_input, "{} is not in the npy format; write it with gangway dispatch --format npy", file.string());
  }
  if (const auto version = config["version"].integer(1); version > npy_names::version) {
    fail(errc::unsupported, "{} has version {} of the npy format, but this program reads only up to {}", file.string(),
         version, npy_names::version);
  }
  return config;
}

/// The node type that an edge type's name begins or ends with.
inline std::size_t end_type_named(std::string_view name, const partition_book& book, const json_value& config) {
  const auto names = book.nodes.type_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) config["etypes"].reject(fmt::format("names the unknown node type {}", excerpt(name)));
  return found - names.begin();
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void feature_view::require_type(char kind, std::size_t size) const {
  if (numpy_descr(type)[1] == kind && size_of(type) == size) return;
  detail::fail(errc::invalid_argument, "the feature {} is {}, so it cannot be read as another type", name,
               name_of(type));
}

GANGWAY_INLINE const feature_view& graph_partition::rows::feature(std::string_view feature_name) const {
  const auto found = std::ranges::find(features, feature_name, &feature_view::name);
  if (found == features.end()) detail::fail(errc::out_of_range, "{} has no feature {}", name, feature_name);
  return *found;
}

GANGWAY_INLINE graph_partition::graph_partition(const std::filesystem::path& folder, std::uint32_t partition) {
  namespace names = detail::npy_names;
  detail::finish_interrupted_commit(folder);
  const auto config_file = folder / "metadata.json";
  detail::input_watch watch;
  watch.add(config_file);
  const auto config = detail::read_npy_config(config_file);
  book_ = std::make_shared<partition_book>(read_partition_book(config_file));
  if (partition >= book_->nodes.partitions()) {
    detail::fail(errc::out_of_range, "{} has {} partitions, and so no partition {}", folder.string(),
                 book_->nodes.partitions(), partition);
  }

  detail::partition_mapper mapper{folder / fmt::format("part{}", partition), mappings_};
  for (std::uint32_t type = 0; type < book_->nodes.type_names().size(); ++type) {
    node_type nodes{mapper.map_rows(names::nodes(type), book_->nodes, type, partition, config["node_features"])};
    nodes.halo = mapper.map_integers(names::nodes(type) / names::halo, detail::partition_mapper::any_rows);
    node_types_.push_back(std::move(nodes));
  }
  for (std::uint32_t type = 0; type < book_->edges.type_names().size(); ++type) {
    const auto subfolder = names::edges(type);
    edge_type edges{mapper.map_rows(subfolder, book_->edges, type, partition, config["edge_features"])};
    const std::string_view name = edges.name;
    edges.source = detail::end_type_named(name.substr(0, name.find(':')), *book_, config);
    edges.destination = detail::end_type_named(name.substr(name.rfind(':') + 1), *book_, config);
    edges.indptr = mapper.map_integers(subfolder / names::indptr, std::ssize(node_types_[edges.destination].ids) + 1);
    edges.indices = mapper.map_integers(subfolder / names::indices, std::ssize(edges.ids));
    edges.edge_rows = mapper.map_integers(subfolder / names::edge_rows, std::ssize(edges.ids));
    edge_types_.push_back(std::move(edges));
  }
  watch.check();
}

}  // namespace gangway
