// Looks up a text file of IDs, and writes one line of output for each ID, in the same order.
#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/lookup_file_options.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/assignment.hpp>
#include <gangway/lookup/partition_book.hpp>

namespace gangway {

/// Collective. Looks up global node IDs. Every member reads a part of `ids`, which must be a regular file, and rank 0
/// writes the output. Bad input on any member is thrown on all of them, and leaves the group usable.
void look_up_file(process_group& group, const assignment& parts, const lookup_file_options& options);

/// The same for a dataset, so that the IDs may be the user's own.
void look_up_file(process_group& group, const dataset& graph, const assignment& parts,
                  const lookup_file_options& options);

/// Looks up shuffled IDs in the `nodes` or the `edges` of a partition book, in this process alone. `ids` may also be a
/// pipe, or `-` for the standard input.
void look_up_file(const partition_map& book, const lookup_file_options& options);

/// The same for the book in the partition config of any pipeline. Other IDs than shuffled ones, in the list or in the
/// output, are translated through those that were stored with the partitions.
void look_up_nodes_in_book(const std::filesystem::path& config, const lookup_file_options& options);
void look_up_edges_in_book(const std::filesystem::path& config, const lookup_file_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/lookup_file.ipp>
#endif
