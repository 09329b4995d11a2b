#pragma once

#include <algorithm>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/import/chunk_writer.hpp>
#include <gangway/graph/detail/import/row_placement.hpp>
#include <gangway/graph/detail/io/external_sort.hpp>
#include <gangway/graph/original_ids.hpp>

namespace gangway::detail {

inline constexpr std::int64_t no_row = -1;

inline bool is_in_node_order(const id_column& typed_ids, std::int64_t nodes) {
  std::int64_t row = 0;
  bool in_order = std::cmp_equal(typed_ids.count, nodes);
  typed_ids.for_each_batch([&](std::span<std::int64_t> ids) {
    for (const std::int64_t id : ids) in_order &= id == row++;
  });
  return in_order;
}

/// The row for each node, in the order of the nodes.
inline id_column rows_by_node(const id_column& typed_ids, std::int64_t nodes, std::string_view source,
                              const std::filesystem::path& scratch) {
  external_sort by_node{scratch, 32 << 20};
  std::int64_t row = 0;
  typed_ids.for_each_batch([&](std::span<std::int64_t> ids) {
    for (const std::int64_t id : ids) by_node.add({id, row++});
  });
  id_column rows{scratch};
  std::vector<std::int64_t> batch;
  external_sort::record last{-1, no_row};
  const auto put = [&](std::int64_t found) {
    if (batch.size() == 8192) rows.append(std::exchange(batch, {}));
    batch.push_back(found);
  };
  std::move(by_node).drain([&](external_sort::record next) {
    if (next.key == last.key) {
      fail(errc::bad_input, "{} has the same ID in rows {} and {}, counted from 1 below any header", source,
           std::min(last.value, next.value) + 1, std::max(last.value, next.value) + 1);
    }
    while (++last.key < next.key) put(no_row);
    put((last = next).value);
  });
  while (++last.key < nodes) put(no_row);
  rows.append(batch);
  return rows;
}

[[noreturn]] inline void fail_without_row(const id_column& rows, const dataset::node_type& known, std::int64_t missing,
                                          std::string_view source) {
  std::int64_t node = 0;
  bool found = false;
  rows.for_each_batch([&](std::span<std::int64_t> batch) {
    const auto gap = std::ranges::find(batch, no_row);
    node += found ? 0 : gap - batch.begin();
    found = found || gap != batch.end();
  });
  std::string id = known.original_ids.empty() ? fmt::to_string(node) : "";
  if (id.empty()) original_ids{known}.append_original(node, id);
  fail(errc::bad_input, "{} has no row for {} nodes of type '{}', the first with the ID {}. --fill gives them a value",
       source, missing, known.name, excerpt(id));
}

inline void write_placed(const placed_feature& placed, const id_column& rows, atomic_file& output) {
  const feature_values& feature = *placed.feature;
  const std::size_t row_bytes = feature.row_bytes();
  const auto row_of = [&](std::optional<number> value) {
    std::string row(value ? row_bytes : 0, '\0');
    for (std::size_t at = 0; at < row.size(); at += size_of(feature.type)) store_number(*value, feature.type, &row[at]);
    return row;
  };
  const std::string fill = row_of(placed.fill);
  const std::string constant = row_of(placed.constant);
  const input_file values = feature.values.file.open();
  // A system call for each row takes several times as long as reading them all, where they fit.
  const bool fits = values.size() <= 64 << 20;
  std::vector<char> block(fits ? values.size() : std::max<std::size_t>(row_bytes, 256 << 10));
  const auto all = values.read(0, block);
  rows.for_each_batch([&](std::span<std::int64_t> batch) {
    for (std::size_t at = 0, run = 1; at < batch.size(); at += std::exchange(run, 1)) {
      if (batch[at] == no_row || placed.constant) {
        output.write(batch[at] == no_row ? fill : constant);
        continue;
      }
      const std::size_t longest = std::min(batch.size() - at, block.size() / row_bytes);
      while (run < longest && batch[at + run] == batch[at + run - 1] + 1) ++run;
      const std::uint64_t offset = batch[at] * row_bytes;
      output.write(fits ? all.substr(offset, run * row_bytes) : values.read(offset, {block.data(), run * row_bytes}));
    }
  });
}

GANGWAY_INLINE void place_rows(dataset_editor& editor, dataset::node_type& nodes, const dataset::node_type& known,
                               const id_column& typed_ids, std::span<const placed_feature> features,
                               std::string_view source) {
  const bool has_values = features.empty() || !features.front().constant;
  if (has_values && is_in_node_order(typed_ids, nodes.count)) {
    for (const placed_feature& placed : features) write_node_feature(editor, nodes, *placed.feature);
    return;
  }
  editor.require_free_space(sizeof(std::int64_t) * nodes.count);
  const id_column rows = rows_by_node(typed_ids, nodes.count, source, editor.folder());
  const std::int64_t missing = nodes.count - static_cast<std::int64_t>(typed_ids.count);
  for (const placed_feature& placed : features) {
    if (missing > 0 && !placed.fill) fail_without_row(rows, known, missing, source);
    const auto file = start_node_feature(editor, nodes, *placed.feature);
    write_placed(placed, rows, file.content);
    editor.finish(file);
  }
}

}  // namespace gangway::detail
