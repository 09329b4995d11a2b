#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/original_id_file.hpp>
#include <gangway/graph/detail/formats/text/csv_table.hpp>

namespace gangway::detail {

GANGWAY_INLINE void read_original_ids(const dataset::node_type& type,
                                      const std::function<void(std::span<const std::int64_t>)>& on_integers,
                                      const std::function<void(std::string_view)>& on_string) {
  std::int64_t count = 0;
  input_file file{type.original_ids};
  if (type.string_ids) {
    line_blocks blocks{file, 0};
    for (auto block = blocks.next(); !block.empty(); block = blocks.next()) {
      while (!block.empty()) {
        const auto line = take_line(block);
        if (line.empty()) continue;
        on_string(line);
        ++count;
      }
    }
  } else {
    const table_format<1> format{.columns = {column{"ID", INT64_MAX, INT64_MIN}}, .header = header_rule::never};
    csv_table<1>{std::move(file), format}.read({}, [&](std::span<const std::int64_t> ids) {
      on_integers(ids);
      count += std::ssize(ids);
    });
  }
  if (count == type.count) return;
  fail(errc::bad_input, "{} has {} IDs, but the graph has {} nodes of type '{}'", type.original_ids.string(), count,
       type.count, type.name);
}

}  // namespace gangway::detail
