#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/import/chunk_writer.hpp>

namespace gangway::detail {

/// Writes a number in decimal, and returns its end. It may write 20 bytes, however short the number is.
inline char* put_decimal(char* at, std::uint64_t value) {
  if (value >= 100'000'000) return std::to_chars(at, at + 20, value).ptr;
  // Each step splits all lanes at once: into halves of four digits, then of two, then of one.
  std::uint64_t lanes = value / 10'000 | value % 10'000 << 32;
  const std::uint64_t hundreds = (lanes * 10'486 >> 20) & 0x0000007F0000007F;
  lanes = hundreds | (lanes - 100 * hundreds) << 16;
  const std::uint64_t tens = (lanes * 103 >> 10) & 0x000F000F000F000F;
  lanes = tens | (lanes - 10 * tens) << 8;
  const int zeros = std::countr_zero(lanes | std::uint64_t{1} << 56) / 8;
  lanes = (lanes | 0x3030303030303030) >> 8 * zeros;
  std::memcpy(at, &lanes, sizeof lanes);
  return at + 8 - zeros;
}

inline std::string file_stem_of(const dataset::edge_type& edges) {
  std::string stem = edges.name;
  std::ranges::replace(stem, ':', '-');
  return stem;
}

GANGWAY_INLINE void write_edge_chunks(dataset_editor& editor, dataset::edge_type& edges, const id_column& sources,
                                      const id_column& destinations, const progress_callback& on_progress) {
  constexpr std::uint64_t max_chunks = 32;
  constexpr std::uint64_t min_chunk_edges = 1 << 20;
  constexpr std::int64_t block_edges = 1 << 15;
  editor.require_free_space(4 * sources.count);
  const std::array files{sources.file.open(), destinations.file.open()};
  const std::string stem = edges.name == default_edge_type ? "edges" : "edges/" + file_stem_of(edges);
  std::vector<std::int64_t> ids(2 * block_edges);
  std::vector<char> text(2 * 21 * block_edges);
  const auto total = static_cast<std::int64_t>(sources.count);
  std::uint64_t done = 0;
  for (const std::int64_t size : chunk_sizes(total, std::min(max_chunks, count_splits(total, min_chunk_edges)))) {
    const auto chunk = editor.add_file(fmt::format("{}-{}.csv", stem, edges.chunks.size()));
    for (std::int64_t left = size; left > 0; left -= block_edges) {
      const std::size_t count = std::min(left, block_edges);
      for (std::size_t end = 0; end < 2; ++end) {
        files[end].read(done * sizeof ids[0],
                        {reinterpret_cast<char*>(&ids[end * block_edges]), count * sizeof ids[0]});
      }
      char* at = text.data();
      for (std::size_t edge = 0; edge < count; ++edge) {
        *(at = put_decimal(at, ids[edge])) = ' ';
        *(at = put_decimal(at + 1, ids[block_edges + edge])) = '\n';
        ++at;
      }
      chunk.content.write({text.data(), at});
      report_progress(on_progress, {"Writing edges", done += count, sources.count});
    }
    editor.finish(chunk);
    edges.chunks.push_back(chunk.path);
    edges.chunk_counts.push_back(size);
  }
  edges.count += total;
  edges.delimiter = " ";  // The only one that DGL's pipeline reads.
}

inline dataset_editor::new_file start_array(dataset_editor& editor, const std::string& name,
                                            const feature_values& feature, std::int64_t rows) {
  auto array = editor.add_file(name);
  if (feature.class_names) {
    const auto names = editor.add_file(class_names_beside(array.path).lexically_relative(editor.folder()));
    feature.class_names->copy_to(names.content);
    editor.finish(names);
  }
  std::vector shape{rows};
  shape.insert(shape.end(), feature.row_shape.begin(), feature.row_shape.end());
  array.content.write(npy_header_for(shape, feature.type));
  return array;
}

inline void copy_rows(const feature_values& feature, std::uint64_t first, std::uint64_t count, atomic_file& output) {
  const input_file values = feature.values.file.open();
  std::vector<char> block(1 << 20);
  for (std::uint64_t at = first * feature.row_bytes(), end = at + count * feature.row_bytes(); at < end;) {
    const auto bytes = values.read(at, std::span{block}.first(std::min<std::uint64_t>(block.size(), end - at)));
    output.write(bytes);
    at += bytes.size();
  }
}

GANGWAY_INLINE void write_edge_feature(dataset_editor& editor, dataset::edge_type& edges,
                                       const feature_values& feature) {
  const std::size_t copies = edges.reversed_in == edges.name ? 2 : 1;
  auto* const reversed = copies == 1 ? find_named(editor.graph().edge_types, edges.reversed_in) : nullptr;
  editor.remove_feature(edges.features, feature.name);
  if (reversed != nullptr) editor.remove_feature(reversed->features, feature.name);

  // Weights are read beside the edges, so they are cut where those are.
  const bool is_weight = feature.name == edge_weight_feature;
  std::vector<std::int64_t> sizes{edges.count / static_cast<std::int64_t>(copies)};
  if (is_weight && edges.chunks.size() > copies) {
    if (edges.chunk_counts.size() != edges.chunks.size()) {
      fail(errc::bad_input, "{} needs num_edges_per_chunk to take weights", editor.graph().metadata.string());
    }
    sizes = edges.chunk_counts;
    sizes.resize(sizes.size() / copies);
  }
  const std::string stem = is_weight && edges.name == default_edge_type
                               ? "edge_weights"
                               : fmt::format("edge_data/{}/{}", file_stem_of(edges), feature.name);
  dataset::feature stored{.name = feature.name};
  std::uint64_t first = 0;
  for (const std::int64_t size : sizes) {
    const auto name = is_weight ? fmt::format("{}-{}.npy", stem, stored.chunks.size()) : stem + ".npy";
    const auto chunk = start_array(editor, name, feature, size);
    copy_rows(feature, std::exchange(first, first + size), size, chunk.content);
    editor.finish(chunk);
    stored.chunks.push_back(chunk.path);
  }
  // Reversed edges are in the same order, so they share the files.
  if (reversed != nullptr) reversed->features.push_back(stored);
  for (std::size_t chunk = 0; copies == 2 && chunk < sizes.size(); ++chunk) {
    stored.chunks.push_back(stored.chunks[chunk]);
  }
  edges.features.push_back(std::move(stored));
}

GANGWAY_INLINE dataset_editor::new_file start_node_feature(dataset_editor& editor, dataset::node_type& nodes,
                                                           const feature_values& feature) {
  editor.remove_feature(nodes.features, feature.name);
  editor.require_free_space(std::min<std::uint64_t>(nodes.count, UINT64_MAX / feature.row_bytes()) *
                            feature.row_bytes());
  std::string name = fmt::format("node_data/{}/{}.npy", nodes.name, feature.name);
  if (nodes.name == default_node_type && is_weight_feature(feature.name)) {
    name = feature.name == node_size_feature ? "node_sizes.npy" : "node_weights.npy";
  }
  auto file = start_array(editor, name, feature, nodes.count);
  nodes.features.push_back({.name = feature.name, .chunks = {file.path}});
  return file;
}

GANGWAY_INLINE void write_node_feature(dataset_editor& editor, dataset::node_type& nodes,
                                       const feature_values& feature) {
  const auto file = start_node_feature(editor, nodes, feature);
  copy_rows(feature, 0, nodes.count, file.content);
  editor.finish(file);
}

}  // namespace gangway::detail
