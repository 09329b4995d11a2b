#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/import/node_numbering.hpp>
#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

GANGWAY_INLINE node_numbering::node_numbering(dataset_editor& editor, std::string_view type,
                                              const import_options& options, file_traits file)
    : editor_{editor},
      options_{options},
      type_{editor.node_type_named(type)},
      known_{editor.graph().node_types[type_]} {
  const bool asks_to_keep = options.keep_ids || (options.nodes && !options.by_row) || file.declared_count;
  const bool asks_to_renumber = options.renumber || options.string_ids;
  renumbers_ = was_empty() ? !asks_to_keep && (asks_to_renumber || !file.positions) : !known_.original_ids.empty();
  strings_ = renumbers_ && (was_empty() ? options.string_ids || file.strings : known_.string_ids);
  if (renumbers_ ? asks_to_keep || (options.string_ids && !strings_) : asks_to_renumber) {
    fail(errc::invalid_argument,
         "the nodes of type '{}' in {} have {}, so this import cannot {}. --replace starts anew", type,
         editor.folder().string(), renumbers_ ? "been renumbered" : "their own integer IDs",
         asks_to_keep         ? "keep its IDs"
         : options.string_ids ? "give them strings"
                              : "renumber them");
  }
  if (renumbers_) return;
  count_ = file.declared_count ? file.declared_count : options.nodes;
  if (was_empty()) return;
  if (file.declared_count ? *count_ != known_.count : count_.value_or(known_.count) < known_.count) {
    fail(errc::bad_input, "{} has {} nodes of type '{}', but this import has {}. --replace starts anew",
         editor.folder().string(), known_.count, type, *count_);
  }
}

GANGWAY_INLINE id_source node_numbering::source_at(std::size_t index, std::string_view role) const {
  const column valid{fmt::format("{}ID", role), count_.value_or(max_graph_size), renumbers_ ? INT64_MIN : 0};
  return {index, valid, strings_, strings_ && was_empty() && !options_.string_ids};
}

GANGWAY_INLINE void node_numbering::keep(std::span<id_column* const> columns, std::string_view source,
                                         std::string_view why_no_new_nodes) {
  std::int64_t needed = 0;
  for (const id_column* each : columns) needed = std::max(needed, each->count == 0 ? 0 : each->largest + 1);
  const std::int64_t count = count_.value_or(was_empty() ? needed : known_.count);
  if (needed > count || (count > known_.count && !why_no_new_nodes.empty())) {
    fail(errc::bad_input, "{} has IDs up to {}, but the dataset has {} nodes of type '{}'. {}", source,
         std::max(needed, count) - 1, known_.count, known_.name,
         why_no_new_nodes.empty() ? "To add nodes, give their new number with --nodes" : why_no_new_nodes);
  }
  editor_.graph().node_types[type_].count = count;
}

GANGWAY_INLINE void node_numbering::apply(std::span<id_column* const> columns, std::string_view source,
                                          std::string why_no_new_nodes) {
  auto& nodes = editor_.graph().node_types[type_];
  if (!nodes.features.empty()) {
    why_no_new_nodes = fmt::format(
        "A new node would have no row in the feature {}. Import features after all edges, or from a file that has "
        "every node; --replace starts anew",
        nodes.features.front().name);
  }
  if (!renumbers_) return keep(columns, source, why_no_new_nodes);

  report_progress(options_.on_progress, {"Renumbering"});
  std::optional<dataset_editor::new_file> file;
  const auto start_file = [&] {
    editor_.discard(known_.original_ids);
    file.emplace(editor_.add_file(known_.name == default_node_type ? std::string{original_ids_file}
                                                                   : fmt::format("node_ids/{}.txt", known_.name)));
    if (was_empty()) return;
    bool ends_line = true;
    for_each_block(open_to_read(known_.original_ids), known_.original_ids, [&](std::string_view block) {
      file->content.write(block);
      ends_line = block.ends_with('\n');
    });
    if (!ends_line) file->content.write("\n");
  };
  const auto add_node = [&](std::string_view id) {
    if (!why_no_new_nodes.empty()) {
      fail(errc::bad_input, "{} has the ID {}, which no node of type '{}' has. {}", source, excerpt(id), known_.name,
           why_no_new_nodes);
    }
    if (!file) start_file();
    file->content.write(id);
    file->content.write("\n");
    ++nodes.count;
  };
  renumber(known_, columns, add_node, editor_.folder());
  if (!file) return;
  editor_.finish(*file);
  nodes.original_ids = file->path;
  nodes.string_ids = strings_;
}

}  // namespace gangway::detail
