#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/graph/detail/io/write_number.hpp>
#include <gangway/graph/import_options.hpp>
#include <gangway/graph/progress.hpp>

namespace gangway::detail {

/// Appends one 32-bit value to a `.npy` file.
inline void write_weight(atomic_file& file, std::int64_t weight) {
  const auto narrow = static_cast<std::int32_t>(weight);
  file.write({reinterpret_cast<const char*>(&narrow), sizeof narrow});
}

/// Writes an imported graph with one node type and one edge type. Its files are unnamed until `commit`, so an earlier
/// import in the folder stays intact until then. A file belongs to an earlier import only if its metadata names it.
class dataset_writer {
 public:
  static constexpr std::string_view sizes_file = "node_sizes.npy";
  static constexpr std::string_view weights_file = "node_weights.npy";

  dataset_writer(const std::filesystem::path& folder, progress_callback on_progress);

  const std::filesystem::path& folder() const { return folder_.path(); }
  dataset& graph() { return graph_; }

  /// The caller then writes the original ID of each node to the file.
  atomic_file& add_original_ids() { return add_file(extras_.old_ids = original_ids_file); }

  /// The caller then calls `write_weight` for each value, with one row for each node.
  atomic_file& add_node_feature(std::string_view name, std::string_view file, const std::vector<std::int64_t>& shape);

  /// Call it once, before the first edge.
  void expect_edges(std::int64_t count, bool weighted = false);

  void add_edge(std::int64_t source, std::int64_t destination, std::int64_t weight = 1);

  dataset commit(std::string_view format);

 private:
  /// Small, because all chunks stay open until `commit`.
  static constexpr std::uint64_t max_chunks = 32;
  static constexpr std::uint64_t min_chunk_edges = 1 << 20;

  static std::string chunk_name(std::size_t chunk) { return fmt::format("edges-{}.csv", chunk); }
  static std::string weights_name(std::size_t chunk) { return fmt::format("edge_weights-{}.npy", chunk); }
  [[noreturn]] static void fail_changed() { fail(errc::bad_input, "the file changed while it was being read"); }

  dataset::edge_type& edges() { return graph_.edge_types.front(); }

  /// Every file that an import can write. The metadata comes first, so that removing it invalidates the rest.
  std::vector<std::filesystem::path> possible_files() const;

  void remove_files() const { std::ranges::for_each(possible_files(), remove_if_exists); }

  atomic_file& add_file(std::string_view name) { return files_.emplace_back(folder() / name); }

  atomic_file& add_array(std::string_view name, const std::vector<std::int64_t>& shape);

  void start_chunk();

  output_folder folder_;
  progress_callback on_progress_;
  dataset graph_{.metadata = folder() / "metadata.json",
                 .node_types = {{.name = "_N"}},
                 .edge_types = {{.name = "_N:_E:_N", .delimiter = " "}}};
  metadata_extras extras_;
  std::deque<atomic_file> files_;
  atomic_file* chunk_ = nullptr;
  atomic_file* weights_ = nullptr;
  bool weighted_ = false;
  std::int64_t written_ = 0;
  std::int64_t left_in_chunk_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/dataset_writer.ipp>
#endif
