#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/formats/npy_table.hpp>
#include <gangway/graph/detail/formats/text/csv_table.hpp>
#include <gangway/graph/detail/import/edge_import.hpp>
#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

inline void import_warning(const import_options& options, const std::string& text) {
  if (options.on_warning) options.on_warning(text);
}

inline std::array<column, 2> imported_columns(const import_options& options, bool renumber) {
  const auto limit = options.nodes.value_or(renumber ? INT64_MAX : max_graph_size);
  return {column{"source ID", limit}, column{"destination ID", limit}};
}

inline void import_edges(const edge_source& edges, const std::string& name, bool renumber,
                         const import_options& options, dataset_writer& writer) {
  renumbering numbers{writer.folder()};
  std::int64_t count = 0;
  std::int64_t largest = -1;
  edges([&](auto from, auto to) {
    count += std::ssize(from);
    for (const auto ids : {from, to}) {
      largest = std::max(largest, std::ranges::max(ids));
      if (renumber) numbers.add_ids(ids);
    }
    report_progress(options.on_progress, {"Reading edges"});
  });
  if (count == 0 && !options.nodes) fail(errc::bad_input, "{} holds no edges", name);
  writer.expect_edges(count);
  auto& nodes = writer.graph().node_types.front().count;

  if (renumber) {
    atomic_file& original_ids = writer.add_original_ids();
    const auto add_node = [&](std::int64_t id) {
      write_number(original_ids, id, '\n');
      ++nodes;
    };
    report_progress(options.on_progress, {"Renumbering"});
    return numbers.run(edges, add_node, [&](auto from, auto to) { writer.add_edge(from, to); });
  }
  nodes = options.nodes.value_or(largest + 1);
  if (!options.nodes && nodes / 8 > count) {
    import_warning(
        options, fmt::format("{}: the largest ID is {}, so most nodes have no edge. Renumbering would drop those", name,
                             largest));
  }
  edges([&](auto from, auto to) {
    for (std::size_t edge = 0; edge < from.size(); ++edge) writer.add_edge(from[edge], to[edge]);
  });
}

GANGWAY_INLINE void import_edge_list(input_file file, const import_options& options, dataset_writer& writer) {
  const bool renumber = !options.nodes;
  const csv_table<2> table{std::move(file), {.columns = imported_columns(options, renumber)}};
  if (table.title() && !table.has_rows() && !options.nodes) {
    fail(errc::bad_input, "{} is not an edge, and neither is any other line; IDs must be whole numbers",
         *table.title());
  }
  import_edges([&](const edge_visitor& visit) { table.read({}, visit); }, table.file().name(), renumber, options,
               writer);
  if (table.title()) import_warning(options, fmt::format("{} is skipped as a title", *table.title()));
}

GANGWAY_INLINE void import_npy(input_file file, const import_options& options, dataset_writer& writer) {
  const std::string name = file.name();
  const npy_table table{std::move(file), imported_columns(options, options.renumber), npy_table::edges_in::either};
  import_edges([&](const edge_visitor& visit) { table.read({}, visit); }, name, options.renumber, options, writer);
  if (writer.graph().edges() == 2)
    import_warning(options, name + ": the shape is (2, 2), and each row is read as an edge");
}

}  // namespace gangway::detail
