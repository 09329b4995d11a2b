#pragma once

#include <algorithm>
#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/formats/dgl_id_file.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/lookup_job/shuffle_table.hpp>

namespace gangway::detail {

inline json_value load_config_again(const std::filesystem::path& config) {
  if (std::error_code ignored; !is_regular_file(config, ignored) || config == "/dev/stdin") {
    fail(errc::invalid_argument, "{} is a stream, but the original IDs lie beside the config; name its file",
         config.string());
  }
  return json_value::load(config);
}

GANGWAY_INLINE std::vector<dataset::node_type> types_of_book(const std::filesystem::path& config,
                                                             const partition_map& book, bool edges) {
  const auto renumbered = edges ? std::nullopt : load_config_again(config).find("original_node_ids");
  std::vector<dataset::node_type> types;
  for (const std::string& name : book.type_names()) {
    const auto number = static_cast<std::uint32_t>(types.size());
    auto& type =
        types.emplace_back(dataset::node_type{.name = name, .count = book.ids_in(book.partitions() - 1, number).end});
    if (const auto ids = renumbered ? renumbered->find(name) : std::nullopt) {
      type.original_ids = config.parent_path() / (*ids)["path"].text();
      type.string_ids = (*ids)["strings"].boolean();
    }
  }
  return types;
}

/// Reads the typed IDs that one partition's nodes or edges had in the dataset.
class stored_ids {
 public:
  stored_ids(const std::filesystem::path& config, const json_value& contents, std::uint32_t partition, bool edges)
      : folder_{config.parent_path() / fmt::format("part{}", partition)}, edges_{edges} {
    if (const auto format = contents.find("format"); format && format->text() == "gangway-npy") return;
    const auto file = folder_ / (edges ? "orig_eids.dgl" : "orig_nids.dgl");
    if (std::error_code ignored; !exists(file, ignored)) {
      fail(errc::bad_input, "{} does not exist, so the IDs cannot be translated. DGL's pipeline writes it with {}",
           file.string(), edges ? "--save-orig-eids" : "--save-orig-nids");
    }
    tensors_.emplace(file);
  }

  /// Returns the name of the file.
  std::string read(std::uint32_t type, const std::string& name, std::span<std::int64_t> ids) const {
    if (tensors_) {
      tensors_->read(name, ids);
      return tensors_->name();
    }
    const npy_array array{input_file{folder_ / fmt::format("{}-{}", edges_ ? "edges" : "nodes", type) / "ids.npy"}};
    array.require_integers("IDs");
    if (array.size() != ids.size()) array.reject_shape(fmt::format("the config needs {} IDs", ids.size()));
    array.read(0, ids);
    return array.name();
  }

 private:
  std::filesystem::path folder_;
  bool edges_;
  std::optional<dgl_id_file> tensors_;
};

GANGWAY_INLINE shuffle_table::shuffle_table(const std::filesystem::path& config, const partition_map& book, bool edges,
                                            const id_map& global_ids)
    : config_{config} {
  const json_value contents = load_config_again(config);
  for (std::uint32_t partition = 0; partition < book.partitions(); ++partition) {
    const stored_ids stored{config, contents, partition, edges};
    for (std::uint32_t type = 0; type < book.type_names().size(); ++type) {
      const auto count = static_cast<std::size_t>(book.ids_in(partition, type).size());
      if (count == 0) continue;
      global_.resize(global_.size() + count);
      const auto ids = std::span{global_}.last(count);
      const std::string file = stored.read(type, book.type_names()[type], ids);
      const column valid{"the original ID", book.ids_in(book.partitions() - 1, type).end};
      const std::int64_t first = global_ids.to_global(type, 0);
      for (std::int64_t& id : ids) {
        if (!valid.holds(id)) valid.reject(file, std::to_string(id));
        id += first;
      }
    }
  }
}

GANGWAY_INLINE void shuffle_table::to_global(std::span<std::int64_t> shuffled) const {
  for (std::int64_t& id : shuffled) id = global_[id];
}

GANGWAY_INLINE void shuffle_table::to_shuffled(std::span<std::int64_t> global) {
  if (shuffled_.empty()) {
    shuffled_.assign(global_.size(), -1);
    for (std::int64_t id = 0; id < std::ssize(global_); ++id) {
      if (const std::int64_t earlier = std::exchange(shuffled_[global_[id]], id); earlier >= 0) {
        fail(errc::bad_input,
             "in the partitions of {}, the shuffled IDs {} and {} have the same original ID, as the two directions of "
             "an "
             "undirected edge do. They can be translated only from shuffled IDs",
             config_.string(), earlier, id);
      }
    }
  }
  for (std::int64_t& id : global) id = shuffled_[id];
}

}  // namespace gangway::detail
