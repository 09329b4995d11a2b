#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/formats/npy_columns.hpp>
#include <gangway/graph/detail/import/column_choice.hpp>
#include <gangway/graph/detail/import/edge_files.hpp>
#include <gangway/graph/detail/import/metis_import.hpp>
#include <gangway/graph/detail/import/source_files.hpp>

namespace gangway::detail {

GANGWAY_INLINE edge_files::edge_files(std::string_view edge_type, const import_options& options, dataset_editor& editor)
    : node_types_{std::string{words_of(edge_type, ":").front()}, std::string{words_of(edge_type, ":").back()}},
      options_{options},
      editor_{editor},
      rows_{editor.folder(), 2, options, edge_weight_feature} {
  if (options.nodes && node_types_[0] != node_types_[1]) {
    fail(errc::invalid_argument, "--nodes is one count, but {} has two node types. Give --keep-ids", edge_type);
  }
}

GANGWAY_INLINE std::string_view edge_files::format_name() const {
  static constexpr std::array<std::string_view, 6> names{"metis", "edgelist", "npy", "npy", "mtx", "parquet"};
  return names[static_cast<std::size_t>(first_format_.value_or(import_options::file_format::edge_list))];
}

GANGWAY_INLINE void edge_files::start_numbering(std::array<file_traits, 2> ends) {
  if (!numberings_.empty()) return;
  const bool one_type = node_types_[0] == node_types_[1];
  ends[0].strings = ends[0].strings || (one_type && ends[1].strings);
  numberings_.emplace_back(editor_, node_types_[0], options_, ends[0]);
  if (!one_type) numberings_.emplace_back(editor_, node_types_[1], options_, ends[1]);
}

GANGWAY_INLINE std::array<id_source, 2> edge_files::id_sources(std::array<std::size_t, 2> columns) const {
  return {numbering_at(0).source_at(columns[0], "source "), numbering_at(1).source_at(columns[1], "destination ")};
}

GANGWAY_INLINE void edge_files::read(input_file file) {
  using enum import_options::file_format;
  const auto format = format_of(file, options_);
  const auto is_whole_graph = [](auto kind) { return kind == metis || kind == matrix_market; };
  if (++files_ > 1 && (is_whole_graph(format) || is_whole_graph(*first_format_))) {
    fail(errc::bad_input, "{} is one file too many: a METIS graph or a Matrix Market file is imported by itself",
         file.name());
  }
  if (!first_format_) first_format_ = format;
  try {
    read_as(format, std::move(file));
  } catch (const error& failure) {
    // Text whose rows do not line up may be in another format.
    const bool ragged = std::string_view{failure.what()}.find("fields, as in the first row") != std::string_view::npos;
    if (options_.format || failure.code() != errc::bad_input || (format != metis && (format != edge_list || !ragged)))
      throw;
    fail(errc::bad_input, "{} (no --format was given, so it was read as {})", failure.what(),
         format == metis ? "METIS" : "an edge list");
  }
}

GANGWAY_INLINE void edge_files::read_as(import_options::file_format format, input_file file) {
  using enum import_options::file_format;
  if (format == metis) return read_metis(file);
  if (format == matrix_market) return read_matrix_market(std::move(file));
  if (format == edge_list) return read_text(std::move(file));
  if (format != parquet) return read_npy(std::move(file), format == edge_index);
  read_table(*open_parquet_table(std::move(file)), false);
}

GANGWAY_INLINE std::uint64_t edge_files::read_table(table& source, bool positions) {
  if (source.columns().empty()) return 0;
  const auto columns = choose_edge_columns(source, options_);
  if (!source.has_rows()) return 0;
  start_numbering({file_traits{positions, holds_strings(source, columns[0])},
                   file_traits{positions, holds_strings(source, columns[1])}});
  return rows_.append(source, id_sources(columns));
}

GANGWAY_INLINE void edge_files::read_text(input_file file) {
  if (is_matrix_market(file)) fail(errc::bad_input, "{}:1: this is Matrix Market; give --format mtx", file.name());
  text_table text{std::move(file)};
  const std::string_view kind = konect_kind_of(text);
  undirected_ = undirected_ || kind == "sym";
  if (kind == "bip" && options_.edge_type.empty()) {
    fail(errc::bad_input, "{}:1: KONECT's header says that the nodes are of two types. Name them with --edge-type",
         text.file().name());
  }
  declared_ = snap_header_of(text);
  const std::uint64_t found = read_table(text, false);
  if (!declared_ || std::cmp_equal(found, declared_->edges)) return;
  fail(errc::bad_input, "{} declares {} edges, but holds {}. If it is complete, correct or remove that comment",
       text.file().name(), declared_->edges, found);
}

GANGWAY_INLINE void edge_files::read_npy(input_file file, bool by_columns) {
  npy_array array{std::move(file)};
  if (array.size() == 0) return;
  const auto shape = array.shape();
  const bool chosen = !options_.source_column.empty() && !options_.destination_column.empty();
  if (shape.size() != 2 || (!chosen && !by_columns && shape[0] != 2 && shape[1] != 2)) {
    array.reject_shape("edges need (E, 2) or (2, E), or else --src and --dst");
  }
  if (shape[0] == 2 && shape[1] == 2 && !by_columns && !chosen) {
    array.reject_shape(
        "that leaves open which way the edges lie. If each row is one, give --src 1 --dst 2; if each column is, "
        "--format edge-index");
  }
  if (by_columns || (shape[0] == 2 && shape[1] != 2)) array.transpose();
  npy_columns source{std::move(array)};
  read_table(source, true);
}

GANGWAY_INLINE void edge_files::require_whole_graph(const input_file& file, std::string_view format) const {
  if (!options_.renumber && !options_.nodes && !options_.string_ids && options_.source_column.empty() &&
      options_.destination_column.empty() && options_.header != true) {
    return;
  }
  fail(errc::invalid_argument, "{} is {}, so it takes neither a node count, renumbering, a header nor --src and --dst",
       file.name(), format);
}

GANGWAY_INLINE void edge_files::read_matrix_market(input_file file) {
  require_whole_graph(file, "Matrix Market");
  text_table text{std::move(file)};
  const matrix_market_header header = take_matrix_market_header(text);
  if (header.rows != header.columns && node_types_[0] == node_types_[1]) {
    fail(errc::bad_input, "{} is not square, so its rows and columns are two types of node. Name them with --edge-type",
         text.describe_first_row());
  }
  undirected_ = header.symmetric;
  if (header.values && options_.features.empty() && options_.weight_column.empty()) {
    rows_.want({.name = std::string{matrix_value_feature}, .columns = "3", .type = header.values});
  }
  start_numbering({file_traits{.declared_count = header.rows}, file_traits{.declared_count = header.columns}});
  auto sources = id_sources({0, 1});
  for (id_source& each : sources) each.first = 1;
  std::array<bool, 2> in_triangle{};
  const auto note_triangles = [&](std::size_t count, std::span<const std::string> fields) {
    const std::array ends{integers_in(fields[0]), integers_in(fields[1])};
    for (std::size_t at = 0; at < count; ++at) in_triangle[ends[0][at] < ends[1][at]] |= ends[0][at] != ends[1][at];
  };
  if (const std::uint64_t found = rows_.append(text, sources, note_triangles);
      std::cmp_not_equal(found, header.entries)) {
    fail(errc::bad_input, "{} declares {} entries, but the file holds {}", text.describe_first_row(), header.entries,
         found);
  }
  if (header.symmetric && in_triangle[0] && in_triangle[1]) {
    fail(errc::bad_input, "{}:1: a symmetric matrix lists one triangle, but this has entries in both. Call it general",
         text.file().name());
  }
}

GANGWAY_INLINE void edge_files::read_metis(const input_file& file) {
  require_whole_graph(file, "a METIS graph");
  if (!options_.features.empty() || !options_.weight_column.empty() || node_types_[0] != node_types_[1]) {
    fail(errc::invalid_argument, "{} is a METIS graph, which has one node type and no columns", file.name());
  }
  metis_import graph{file, editor_.folder()};
  start_numbering({file_traits{.declared_count = graph.vertices()}});
  graph.read(rows_, node_features_, options_.on_progress);
  undirected_ = true;
}

GANGWAY_INLINE void edge_files::finish(std::string_view source) {
  if (rows_.count == 0 && !options_.nodes && (numberings_.empty() || numberings_.front().renumbers())) {
    fail(errc::bad_input, "{} holds no edges", source);
  }
  start_numbering({});
  const std::array ends{&rows_.ids[0], &rows_.ids[1]};
  for (std::size_t at = 0; at < numberings_.size(); ++at) {
    numberings_[at].apply(std::span{ends}.subspan(at, 2 / numberings_.size()), source);
  }
  rows_.number_classes();
  if (numberings_.size() > 1 || !numberings_.front().was_empty() || options_.nodes) return;
  const std::int64_t nodes = editor_.graph().node_types[node_type_at(0)].count;
  if (declared_ && files_ == 1 && nodes != declared_->nodes) {
    fail(errc::bad_input,
         "{} declares {} nodes, but its edges have {}. If some nodes have no edge, keep the IDs with --nodes; if the "
         "file is right, correct or remove that comment",
         source, declared_->nodes, nodes);
  }
  const bool declares_nodes = format_name() == "metis" || format_name() == "mtx";
  if (options_.on_warning && !declares_nodes && std::cmp_greater(nodes / 8, rows_.count)) {
    options_.on_warning(fmt::format(
        "{}: the largest ID is {}, so most nodes have no edge. Renumbering would drop those", source, nodes - 1));
  }
}

}  // namespace gangway::detail
