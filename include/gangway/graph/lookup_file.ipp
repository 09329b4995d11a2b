#pragma once

#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/io/protected_files.hpp>
#include <gangway/graph/detail/lookup_job/book_lookup.hpp>
#include <gangway/graph/detail/lookup_job/lookup_worker.hpp>
#include <gangway/graph/lookup_file.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/partition_config.hpp>

namespace gangway {

GANGWAY_INLINE void look_up_file(process_group& group, const assignment& parts, const lookup_file_options& options) {
  if (options.numbering == id_numbering::original || options.field == lookup_field::original) {
    detail::fail(errc::invalid_argument, "original IDs are in the dataset; pass that to look_up_file too");
  }
  dataset graph;
  for (const auto& type : parts.types) graph.node_types.push_back({.name = type.name, .count = type.count});
  look_up_file(group, graph, parts, options);
}

GANGWAY_INLINE void look_up_file(process_group& group, const dataset& graph, const assignment& parts,
                                 const lookup_file_options& options) {
  std::optional<detail::atomic_file> output;
  run_collectively(group, [&] {
    if (group.rank() > 0) return;
    auto inputs = detail::sources_of(parts);
    inputs.push_back(options.ids);
    if (!graph.metadata.empty()) std::ranges::copy(graph.files(), std::back_inserter(inputs));
    detail::protected_files{inputs}.refuse_to_write(options.output);
    output.emplace(options.output);
  });
  ragged<char> gathered;
  const auto write_on_rank_0 = [&](std::optional<std::size_t> /*item*/, std::string_view lines) {
    group.gather_uneven(lines, gathered, 0);
    run_collectively(group, [&] {
      if (output) output->write({gathered.values.data(), gathered.values.size()});
    });
  };
  detail::job_cursor cursor;
  detail::continue_lookup(group, graph, parts, options.ids, options, cursor, write_on_rank_0);
  run_collectively(group, [&] {
    if (output) output->commit();
  });
}

GANGWAY_INLINE void look_up_file(const partition_map& book, const lookup_file_options& options) {
  if (detail::needs_stored_ids(options)) {
    detail::fail(errc::invalid_argument,
                 "a partition_map has only shuffled IDs; call look_up_nodes_in_book for others");
  }
  detail::look_up_in_book(book, {}, false, options);
}

GANGWAY_INLINE void look_up_nodes_in_book(const std::filesystem::path& config, const lookup_file_options& options) {
  detail::look_up_in_book(read_partition_book(config).nodes, config, false, options);
}

GANGWAY_INLINE void look_up_edges_in_book(const std::filesystem::path& config, const lookup_file_options& options) {
  detail::look_up_in_book(read_partition_book(config).edges, config, true, options);
}

}  // namespace gangway
