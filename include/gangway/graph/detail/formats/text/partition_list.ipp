#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>
#include <gangway/graph/detail/io/unpack.hpp>

namespace gangway::detail {

GANGWAY_INLINE list_file partition_list::open() const {
  input_file file{path, name};
  if (!*copy && is_packed(file)) *copy = unpacked(input_file{path, name});
  if (*copy) file = input_file{(*copy)->path(), name};
  const column values{"partition", partitions + first.value_or(0)};
  return {std::move(file), {.values = values, .counted = true, .ignore_after_space = ignore_after_space}};
}

GANGWAY_INLINE assignment::node_type partition_list::describe(const dataset::node_type& type,
                                                              std::int64_t first_row) const {
  // Checked first, so that a wrong node count cannot allocate a huge table.
  if (const auto bytes = path_exists(path) ? open().bytes() : UINT64_MAX;
      bytes < static_cast<std::uint64_t>(type.count)) {
    fail(errc::bad_input, "{} has {} bytes, too few for the {} nodes of type '{}'", name, bytes, type.count, type.name);
  }
  const auto locate = [list = *this, first_row](std::int64_t node) {
    return list.open().location_of_row(first_row + node);
  };
  return {.name = type.name, .count = type.count, .source = name, .locate = locate};
}

GANGWAY_INLINE std::filesystem::path partition_meta_in(const std::filesystem::path& folder) {
  return folder / "partition_meta.json";
}

GANGWAY_INLINE std::filesystem::path partition_file_in(const std::filesystem::path& folder,
                                                       const dataset::node_type& type) {
  return folder / (type.name + ".txt");
}

GANGWAY_INLINE even_split split_of(const assignment::share& mine) {
  return {static_cast<std::uint64_t>(mine.index), static_cast<std::uint64_t>(mine.of)};
}

GANGWAY_INLINE void check_types_times_partitions(const dataset& graph, std::uint32_t partitions) {
  const std::size_t types = graph.node_types.size() + graph.edge_types.size();
  if (types * partitions <= max_types_times_partitions) return;
  fail(errc::bad_input, "{}: {} types times {} partitions is over the limit of {}", graph.metadata.string(), types,
       partitions, max_types_times_partitions);
}

/// `gpmetis` ends the name with the count, as in `4elt.graph.part.8`. A suffix such as `.gz` may follow.
inline std::optional<std::uint32_t> partitions_in_name(std::filesystem::path name) {
  if (name.stem().extension() != ".part") name = name.stem();
  if (name.stem().extension() != ".part" || !name.has_extension()) return std::nullopt;
  const auto named = parse_integer<std::uint32_t>(name.extension().native().substr(1));
  return named && *named >= 1 && *named <= max_partitions ? named : std::nullopt;
}

inline std::uint32_t count_partitions_in(const partition_list& list) {
  const auto named = partitions_in_name(list.name);
  if (named && list.first != 1) return *named;
  std::uint32_t least = UINT32_MAX;
  std::uint32_t largest = 0;
  list.open().read<std::uint32_t>({}, [&](auto rows) {
    least = std::min(least, std::ranges::min(rows));
    largest = std::max(largest, std::ranges::max(rows));
  });
  if (least > largest) return 1;
  if (list.first == 1 && least == 0) {
    fail(errc::bad_input, "{} has a partition 0, so it does not count from 1 as --parts-from says", list.name);
  }
  if (!list.first && least > 0) {
    fail(errc::bad_input,
         "{} has no node in partition 0. If it counts from 1, give --parts-from 1; if partition 0 is empty, "
         "--parts-from 0",
         list.name);
  }
  return named.value_or(largest + 1 - list.first.value_or(0));
}

/// Appends the rows in [`begin`, `end`). It reads the whole file, since a row can be found only by counting lines.
inline void append_rows(const partition_list& list, std::uint64_t begin, std::uint64_t end, assignment_sink& sink) {
  std::uint64_t passed = 0;
  list.read({}, [&](auto rows) {
    const auto within = [&](std::uint64_t row) { return std::clamp(row, passed, passed + rows.size()) - passed; };
    if (within(begin) < within(end)) sink.append(rows.first(within(end)).subspan(within(begin)));
    passed += rows.size();
  });
}

GANGWAY_INLINE assignment read_partition_list(const dataset& graph, partition_list list) {
  list.partitions = count_partitions_in(list);
  check_types_times_partitions(graph, list.partitions);
  assignment found{.partitions = list.partitions};
  std::vector<std::int64_t> first_rows{0};
  for (const auto& type : graph.node_types) {
    found.types.push_back(list.describe(type, first_rows.back()));
    first_rows.push_back(first_rows.back() + type.count);
  }
  found.load = [list, first_rows](const assignment::share& mine, assignment_sink& sink) {
    const std::size_t types = first_rows.size() - 1;
    const even_split part = split_of(mine);
    if (types == 1) return list.read(part, [&](auto rows) { sink.append(rows); });
    const std::uint64_t first = first_rows[mine.type];
    const std::uint64_t count = first_rows[mine.type + 1] - first;
    // The last share also takes any surplus rows, so that the loader reports them.
    const bool takes_surplus = mine.type + 1 == types && mine.index + 1 == mine.of;
    append_rows(list, first + part.begin_in(count), takes_surplus ? UINT64_MAX : first + part.end_in(count), sink);
  };
  return found;
}

}  // namespace gangway::detail
