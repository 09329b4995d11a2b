#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/graph/detail/import/dataset_writer.hpp>

namespace gangway::detail {

GANGWAY_INLINE dataset_writer::dataset_writer(const std::filesystem::path& folder, progress_callback on_progress)
    : folder_{folder}, on_progress_{std::move(on_progress)} {
  const std::string earlier = path_exists(graph_.metadata) ? read_file(graph_.metadata) : "";
  const auto mentions = [&](const std::string& name) { return earlier.find(json_string(name)) != std::string::npos; };
  for (const auto& file : possible_files()) {
    if (!path_exists(file) || mentions(file == graph_.metadata ? "imported_from" : file.filename())) continue;
    fail(errc::invalid_argument, "{} is not from an import; move it, or choose a new folder", file.string());
  }
}

GANGWAY_INLINE atomic_file& dataset_writer::add_node_feature(std::string_view name, std::string_view file,
                                                             const std::vector<std::int64_t>& shape) {
  extras_.node_data.push_back({name, {folder() / file}});
  return add_array(file, shape);
}

GANGWAY_INLINE void dataset_writer::expect_edges(std::int64_t count, bool weighted) {
  folder_.require_free_space(4 * static_cast<std::uint64_t>(count));
  edges().count = count;
  edges().chunk_counts = chunk_sizes(count, std::min(max_chunks, count_splits(count, min_chunk_edges)));
  weighted_ = weighted;
  start_chunk();
}

GANGWAY_INLINE void dataset_writer::add_edge(std::int64_t source, std::int64_t destination, std::int64_t weight) {
  if (written_ == edges().count) fail_changed();
  if (left_in_chunk_ == 0) start_chunk();
  --left_in_chunk_;
  write_number(*chunk_, source, ' ');
  write_number(*chunk_, destination, '\n');
  if (weighted_) write_weight(*weights_, weight);
  if (++written_ % (1 << 16) == 0) {
    report_progress(on_progress_, {"Writing edges", std::uint64_t(written_), std::uint64_t(edges().count)});
  }
}

GANGWAY_INLINE dataset dataset_writer::commit(std::string_view format) {
  if (written_ != edges().count) fail_changed();
  extras_.imported_from = format;
  if (weighted_) extras_.edge_data.push_back({edge_weight_feature, edges().weights});
  add_file(graph_.metadata.filename().native()).write(format_metadata(graph_, extras_));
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

GANGWAY_INLINE std::vector<std::filesystem::path> dataset_writer::possible_files() const {
  std::vector files{graph_.metadata, folder() / original_ids_file, folder() / sizes_file, folder() / weights_file};
  for (std::size_t chunk = 0; chunk < max_chunks; ++chunk) {
    files.insert(files.end(), {folder() / chunk_name(chunk), folder() / weights_name(chunk)});
  }
  return files;
}

GANGWAY_INLINE atomic_file& dataset_writer::add_array(std::string_view name, const std::vector<std::int64_t>& shape) {
  atomic_file& file = add_file(name);
  file.write(npy_header_for(shape));
  return file;
}

GANGWAY_INLINE void dataset_writer::start_chunk() {
  const std::size_t number = edges().chunks.size();
  left_in_chunk_ = edges().chunk_counts[number];
  edges().chunks.push_back(folder() / chunk_name(number));
  chunk_ = &add_file(chunk_name(number));
  if (!weighted_) return;
  edges().weights.push_back(folder() / weights_name(number));
  weights_ = &add_array(weights_name(number), {left_in_chunk_});
}

}  // namespace gangway::detail
