#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/import/edge_import.hpp>

namespace gangway::detail {

GANGWAY_INLINE void warn(const import_options& options, const std::string& text) {
  if (options.on_warning) options.on_warning(text);
}

inline std::array<column, 2> imported_columns(const import_options& options, bool renumber) {
  const auto limit = options.nodes.value_or(renumber ? INT64_MAX : largest_graph);
  return {column{"source ID", limit}, column{"destination ID", limit}};
}

inline void import_edges(const edge_source& edges, const std::string& name, bool renumber,
                         const import_options& options, dataset_writer& draft) {
  renumbering numbers{draft.folder()};
  std::int64_t count = 0;
  std::int64_t largest = -1;
  edges([&](auto from, auto to) {
    count += std::ssize(from);
    for (const auto ids : {from, to}) {
      largest = std::max(largest, std::ranges::max(ids));
      if (renumber) numbers.note(ids);
    }
    tell_progress(options.on_progress, {"Reading edges"});
  });
  if (count == 0 && !options.nodes) fail(errc::bad_input, "{} holds no edges", name);
  draft.expect_edges(count);
  auto& nodes = draft.graph().node_types.front().count;

  if (renumber) {
    atomic_file& old_ids = draft.add_old_ids();
    const auto add_node = [&](std::int64_t id) {
      write_number(old_ids, id, '\n');
      ++nodes;
    };
    tell_progress(options.on_progress, {"Renumbering"});
    return numbers.run(edges, add_node, [&](auto from, auto to) { draft.add_edge(from, to); });
  }
  nodes = options.nodes.value_or(largest + 1);
  if (!options.nodes && nodes / 8 > count) {
    warn(options, fmt::format("{}: the largest ID is {}, so most nodes have no edge. Renumbering would drop those",
                              name, largest));
  }
  edges([&](auto from, auto to) {
    for (std::size_t edge = 0; edge < from.size(); ++edge) draft.add_edge(from[edge], to[edge]);
  });
}

GANGWAY_INLINE void import_edge_list(input_file file, const import_options& options, dataset_writer& draft) {
  const bool renumber = !options.nodes;
  const text_table<2> table{std::move(file),
                            {.columns = imported_columns(options, renumber), .follow_first_row = true}};
  if (table.title() && !table.has_rows() && !options.nodes) {
    fail(errc::bad_input, "{} is no edge, nor is any other line: IDs are whole numbers", *table.title());
  }
  import_edges([&](const edge_visitor& visit) { table.read({}, visit); }, table.file().name(), renumber, options,
               draft);
  if (table.title()) warn(options, fmt::format("{} is taken for a title", *table.title()));
  if (table.fields() > 2) {
    warn(options,
         fmt::format("{}: of the {} columns, the first 2 are taken for the edge", table.file().name(), table.fields()));
  }
}

GANGWAY_INLINE void import_npy(input_file file, const import_options& options, dataset_writer& draft) {
  const std::string name = file.name();
  const npy_table table{std::move(file), imported_columns(options, options.renumber), npy_table::edges_in::either};
  import_edges([&](const edge_visitor& visit) { table.read({}, visit); }, name, options.renumber, options, draft);
  if (draft.graph().edges() == 2) warn(options, name + ": the shape is (2, 2), and each row is taken for an edge");
}

}  // namespace gangway::detail
