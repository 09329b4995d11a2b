#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/column_names.hpp>
#include <gangway/graph/detail/formats/npy_columns.hpp>
#include <gangway/graph/detail/formats/text/text_table.hpp>
#include <gangway/graph/detail/import/chunk_writer.hpp>
#include <gangway/graph/detail/import/column_choice.hpp>
#include <gangway/graph/detail/import/feature_import.hpp>
#include <gangway/graph/detail/import/node_numbering.hpp>
#include <gangway/graph/detail/import/row_placement.hpp>

namespace gangway::detail {

/// Null for a file with no columns.
inline std::unique_ptr<table> open_table(input_file file, const import_options& options) {
  using enum import_options::file_format;
  const auto format = format_of(file, options);
  if (format == metis || format == matrix_market || format == edge_index) {
    fail(errc::invalid_argument, "{} is in a format for edges, but features come from text, .npy or Parquet",
         file.name());
  }
  if (file.size() == 0) return nullptr;
  if (format == parquet) return open_parquet_table(std::move(file));
  if (format == npy) return std::make_unique<npy_columns>(npy_array{std::move(file)});
  auto text = std::make_unique<text_table>(std::move(file));
  return text->columns().empty() ? nullptr : std::move(text);
}

/// Reads the rows for the nodes of one type, and the ID that each is for.
class node_import {
 public:
  node_import(const import_options& options, dataset_editor& editor) : options_{options}, editor_{editor} {}

  void run(const source_files& sources) {
    const bool is_new = editor_.graph().node_types.empty();
    sources.for_each([&](input_file file) {
      if (const auto source = open_table(std::move(file), options_)) read(*source);
    });
    if (!rows_ || rows_->count == 0) fail(errc::bad_input, "{} holds no rows", sources.name());
    if (!options_.ids.empty()) read_listed_ids(sources.name());
    if (options_.by_row) count_rows();
    const bool exists = !numbering_->was_empty();
    const bool partial = options_.fill || lists_mask_;
    if (lists_mask_ && !exists) {
      fail(errc::bad_input, "{} has no nodes of type '{}' to mask", editor_.folder().string(), options_.node_type);
    }
    const bool counted = options_.by_row && options_.nodes != static_cast<std::int64_t>(rows_->count);
    numbering_->apply(std::array{&ids_}, sources.name(),
                      exists && partial   ? "A file that leaves nodes out cannot add any"
                      : exists && counted ? "If every row is a node, give their number with --nodes"
                                          : "");
    auto& nodes = editor_.graph().node_types[numbering_->type()];
    if (is_new || (!editor_.imported_from().empty() && nodes.count > numbering_->known().count)) {
      editor_.imported_from() = "nodes";
    }
    if (options_.by_row && options_.fill && has_text_ && std::cmp_less(rows_->count, nodes.count)) {
      // Filling the end would hide that a skipped line has moved every later row to another node.
      fail(errc::bad_input, "{} has {} rows for {} nodes. A blank line is no row, so write NA for each missing value",
           sources.name(), rows_->count, nodes.count);
    }
    rows_->number_classes();
    place(nodes, sources.name());
  }

 private:
  void start(const table& first) {
    const auto& wanted = options_.features;
    const bool only_a_mask = wanted.size() == 1 && wanted[0].is == feature_import::role::mask &&
                             wanted[0].columns.empty() && options_.weight_column.empty();
    const bool may_be_ids = first.columns().size() == 1 && first.columns()[0].type != element_type::boolean;
    lists_mask_ = only_a_mask && may_be_ids && !options_.by_row && options_.ids.empty();
    reading_.features.resize(lists_mask_ ? 0 : wanted.size());
    rows_.emplace(editor_.folder(), 1, reading_, node_weight_feature);
  }

  void read(table& source) {
    if (!rows_) start(source);
    if (options_.by_row || !options_.ids.empty()) {
      choose_no_column(source, options_);
      has_text_ = has_text_ || dynamic_cast<const text_table*>(&source) != nullptr;
      if (source.has_rows()) rows_->append(source, {});
      return;
    }
    const bool has_values = !reading_.features.empty() || !reading_.weight_column.empty();
    if (has_values && options_.id_column.empty() && source.columns().size() == 1) {
      fail(errc::bad_input, "{} has one column, so it has no IDs. Give --ids FILE or --by-row", source.file().name());
    }
    read_with_ids(source, choose_id_column(source, options_), *rows_);
  }

  void read_with_ids(table& source, std::size_t column, imported_rows& rows) {
    if (!source.has_rows()) return;
    if (!numbering_) {
      numbering_.emplace(editor_, options_.node_type, options_,
                         node_numbering::file_traits{.strings = holds_strings(source, column)});
    }
    std::swap(rows.ids[0], ids_);
    rows.append(source, std::array{numbering_->source_at(column, "")});
    std::swap(rows.ids[0], ids_);
  }

  void read_listed_ids(std::string_view source) {
    // The count of rows exposes a header that is taken for an ID, and the other way round.
    import_options listing{.node_type = options_.node_type};
    imported_rows listed{editor_.folder(), 1, listing, ""};
    for_each_unpacked(open_to_import(options_.ids, editor_.folder()), editor_.folder(), [&](input_file file) {
      const auto list = open_table(std::move(file), listing);
      if (!list) return;
      const auto* const text = dynamic_cast<const text_table*>(list.get());
      const bool one_string = text != nullptr && text->columns().size() == 1 && !names_an_id(text->first_row()[0]);
      listing.header = one_string ? std::optional{false} : std::nullopt;
      read_with_ids(*list, choose_id_column(*list, listing), listed);
    });
    if (listed.count == rows_->count) return;
    fail(errc::bad_input, "{} has {} IDs, but {} has {} rows", input_name(options_.ids), listed.count, source,
         rows_->count);
  }

  bool names_an_id(std::string_view name) const {
    return names_a_node_id(name) || names_node_type(name, options_.node_type);
  }

  void count_rows() {
    numbering_.emplace(editor_, options_.node_type, options_, node_numbering::file_traits{.positions = true});
    if (numbering_->source_at(0, "").strings) {
      fail(errc::invalid_argument, "the nodes of type '{}' have string IDs, so give --ids FILE and not --by-row",
           options_.node_type);
    }
    std::vector<std::int64_t> batch;
    while (ids_.count < rows_->count) {
      batch.resize(std::min<std::uint64_t>(8192, rows_->count - ids_.count));
      std::iota(batch.begin(), batch.end(), static_cast<std::int64_t>(ids_.count));
      ids_.append(batch);
    }
  }

  void place(dataset::node_type& nodes, std::string_view source) {
    std::vector<placed_feature> placed;
    if (lists_mask_) rows_->add_feature(options_.features[0].name, element_type::boolean, {});
    for (const feature_values& feature : rows_->features) {
      const auto fill = lists_mask_ ? number{0} : rows_->fill_for(feature.name, feature.type);
      placed.push_back({&feature, fill, lists_mask_ ? std::optional{number{1}} : std::nullopt});
    }
    report_progress(options_.on_progress, {"Writing features"});
    place_rows(editor_, nodes, numbering_->known(), ids_, placed, source);
  }

  const import_options& options_;
  dataset_editor& editor_;
  import_options reading_ = options_;  ///< Without a mask that is only a list of IDs.
  std::optional<imported_rows> rows_;
  id_column ids_{editor_.folder()};
  std::optional<node_numbering> numbering_;
  bool lists_mask_ = false;
  bool has_text_ = false;
};

GANGWAY_INLINE void import_nodes(const source_files& sources, const import_options& options, dataset_editor& editor) {
  node_import{options, editor}.run(sources);
}

GANGWAY_INLINE void import_edge_features(const source_files& sources, const import_options& options,
                                         dataset_editor& editor) {
  dataset& graph = editor.graph();
  auto* const edges = find_named(graph.edge_types, options.edge_type);
  if (edges == nullptr) {
    fail(errc::invalid_argument, "--by-row needs --node-type, or an --edge-type that {} has{}",
         editor.folder().string(), graph.edge_types.empty() ? "" : ", such as " + graph.edge_types.front().name);
  }
  imported_rows rows{editor.folder(), 0, options, edge_weight_feature};
  sources.for_each([&](input_file file) {
    const auto source = open_table(std::move(file), options);
    if (source) choose_no_column(*source, options);
    if (source && source->has_rows()) rows.append(*source, {});
  });
  const std::int64_t needed = edges->count / (edges->reversed_in == edges->name ? 2 : 1);
  if (std::cmp_not_equal(rows.count, needed)) {
    fail(errc::bad_input, "{} has {} rows, but {} edges of {} were imported", sources.name(), rows.count, needed,
         edges->name);
  }
  for (const dataset::edge_type& other : graph.edge_types) {
    if (other.reversed_in != edges->name || &other == edges) continue;
    fail(errc::invalid_argument, "{} shares the features of {}; import them for that", edges->name, other.name);
  }
  rows.number_classes();
  for (const feature_values& feature : rows.features) write_edge_feature(editor, *edges, feature);
}

}  // namespace gangway::detail
