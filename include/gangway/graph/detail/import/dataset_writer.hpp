#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/import/synthesis.hpp>
#include <gangway/graph/progress.hpp>

namespace gangway::detail {

inline void write_weight(atomic_file& file, std::int64_t weight) {
  const auto narrow = static_cast<std::int32_t>(weight);
  file.write({reinterpret_cast<const char*>(&narrow), sizeof narrow});
}

/// An imported graph, of one node type and one edge type. Its files have no names before `commit`, and until then an
/// earlier import in the folder stays as it is. Only files that its metadata names count as that import's.
class dataset_writer {
 public:
  static constexpr std::string_view ids_file = "node_ids.txt";
  static constexpr std::string_view sizes_file = "node_sizes.npy";
  static constexpr std::string_view weights_file = "node_weights.npy";

  dataset_writer(const std::filesystem::path& folder, progress_callback on_progress)
      : folder_{folder}, on_progress_{std::move(on_progress)} {
    const std::string earlier = is_taken(graph_.metadata) ? read_file(graph_.metadata) : "";
    const auto mentions = [&](const std::string& name) { return earlier.find(json_string(name)) != std::string::npos; };
    for (const auto& file : possible_files()) {
      if (!is_taken(file) || mentions(file == graph_.metadata ? "imported_from" : file.filename())) continue;
      fail(errc::invalid_argument, "{} is not from an import; move it, or choose a new folder", file.string());
    }
  }

  const std::filesystem::path& folder() const { return folder_.path(); }
  dataset& graph() { return graph_; }

  /// The caller goes on to write the ID that each node had.
  atomic_file& add_old_ids() { return add_file(extras_.old_ids = ids_file); }

  /// The caller goes on to `write_weight` for each value, a row for each node.
  atomic_file& add_node_feature(std::string_view name, std::string_view file, const std::vector<std::int64_t>& shape) {
    extras_.node_data.push_back({name, {folder() / file}});
    return add_array(file, shape);
  }

  /// Once, before the edges.
  void expect_edges(std::int64_t count, bool weighted = false) {
    folder_.expect_room(4 * static_cast<std::uint64_t>(count));
    edges().count = count;
    edges().chunk_counts = chunk_sizes(count, std::min(most_files, pieces_in(count, least_chunk_edges)));
    weighted_ = weighted;
    start_chunk();
  }

  void add_edge(std::int64_t source, std::int64_t destination, std::int64_t weight = 1) {
    if (written_ == edges().count) fail_changed();
    if (left_in_chunk_ == 0) start_chunk();
    --left_in_chunk_;
    write_number(*chunk_, source, ' ');
    write_number(*chunk_, destination, '\n');
    if (weighted_) write_weight(*weights_, weight);
    if (++written_ % (1 << 16) == 0) {
      tell_progress(on_progress_, {"Writing edges", std::uint64_t(written_), std::uint64_t(edges().count)});
    }
  }

  dataset commit(std::string_view format) {
    if (written_ != edges().count) fail_changed();
    extras_.imported_from = format;
    if (weighted_) extras_.edge_data.push_back({edge_weight_feature, edges().weights});
    add_file(graph_.metadata.filename().native()).write(metadata_of(graph_, extras_));
    for (auto& file : files_) file.flush();
    remove_files();
    try {
      for (auto& file : files_) file.commit();
    } catch (const error&) {
      remove_files();
      throw;
    }
    return graph_;
  }

 private:
  /// All chunks stay open until the end, so there are few.
  static constexpr std::uint64_t most_files = 32;
  static constexpr std::uint64_t least_chunk_edges = 1 << 20;

  static std::string chunk_name(std::size_t chunk) { return fmt::format("edges-{}.csv", chunk); }
  static std::string weights_name(std::size_t chunk) { return fmt::format("edge_weights-{}.npy", chunk); }
  [[noreturn]] static void fail_changed() { fail(errc::bad_input, "the file changed while it was being read"); }

  dataset::edge_type& edges() { return graph_.edge_types.front(); }

  /// The metadata comes first, since without it the others mean nothing.
  std::vector<std::filesystem::path> possible_files() const {
    std::vector files{graph_.metadata, folder() / ids_file, folder() / sizes_file, folder() / weights_file};
    for (std::size_t chunk = 0; chunk < most_files; ++chunk) {
      files.insert(files.end(), {folder() / chunk_name(chunk), folder() / weights_name(chunk)});
    }
    return files;
  }

  void remove_files() const { std::ranges::for_each(possible_files(), withdraw); }

  atomic_file& add_file(std::string_view name) { return files_.emplace_back(folder() / name); }

  atomic_file& add_array(std::string_view name, const std::vector<std::int64_t>& shape) {
    atomic_file& file = add_file(name);
    file.write(npy_header_for(shape));
    return file;
  }

  void start_chunk() {
    const std::size_t number = edges().chunks.size();
    left_in_chunk_ = edges().chunk_counts[number];
    edges().chunks.push_back(folder() / chunk_name(number));
    chunk_ = &add_file(chunk_name(number));
    if (!weighted_) return;
    edges().weights.push_back(folder() / weights_name(number));
    weights_ = &add_array(weights_name(number), {left_in_chunk_});
  }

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
