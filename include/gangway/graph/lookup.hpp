#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/output_file.hpp>
#include <gangway/graph/detail/lookup_plan.hpp>
#include <gangway/graph/detail/same_input.hpp>
#include <gangway/graph/lookup_request.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/detail/together.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/lookup/partition_book.hpp>

namespace gangway {
namespace detail {

inline std::string answer_lines(lookup_service& service, lookup_answer answer, std::span<const std::int64_t> ids) {
  if (answer == lookup_answer::type) return types_as_lines(service.ids(), ids);
  if (answer == lookup_answer::shuffled) return as_lines(service.shuffled_ids(ids));
  return as_lines(service.partitions_of(ids));
}

inline std::string answer_lines(const partition_map& book, lookup_answer answer, std::span<const std::int64_t> ids) {
  if (answer == lookup_answer::type) return types_as_lines(book.ids(), ids);
  if (answer == lookup_answer::local) {
    std::vector<std::int64_t> local_ids(ids.size());
    book.local_ids(ids, local_ids);
    return as_lines(local_ids);
  }
  std::vector<std::uint32_t> partitions(ids.size());
  book.partition_of(ids, partitions);
  return as_lines(partitions);
}

}  // namespace detail

/// Collective. Answers a file of global node IDs. Every member reads a part of it, and rank 0 writes the output.
/// Bad input that any member meets is thrown on all, and leaves the group usable.
inline void look_up(process_group& group, const assignment& parts, const lookup_request& request) {
  if (request.answer == lookup_answer::local) detail::fail(errc::invalid_argument, "local IDs need a partition book");
  std::int64_t nodes = 0;
  for (const auto& type : parts.types) nodes += type.count;
  std::optional<detail::lookup_plan> plan;
  std::optional<detail::output_file> output;
  detail::together(group, [&] {
    plan.emplace(request, nodes);
    if (group.rank() == 0) output.emplace(request.output);
  });
  detail::require_same_size(group, plan->bytes(), request.ids.name);
  request.on_progress({"Loading partitions"});
  lookup_service service{group, parts};

  std::vector<std::int64_t> ids;
  ragged<char> lines;
  for (std::size_t first = 0; first < plan->items(); first += group.size()) {
    request.on_progress({"Looking up IDs", first, plan->items()});
    detail::together(group, [&] { ids = plan->read(first + group.rank()); });
    const std::string mine = detail::answer_lines(service, request.answer, ids);
    group.gather_uneven(mine, lines, 0);
    detail::together(group, [&] {
      if (output) output->write({lines.values.data(), lines.values.size()});
    });
  }
  request.on_progress({"Looking up IDs", plan->items(), plan->items()});
  detail::together(group, [&] {
    if (output) output->commit();
  });
}

/// Answers a file of shuffled IDs from the `nodes` or the `edges` of a partition book, in this process alone.
inline void look_up(const partition_map& book, const lookup_request& request) {
  if (request.answer == lookup_answer::shuffled) {
    detail::fail(errc::invalid_argument, "the IDs of a partition book are shuffled already");
  }
  const detail::lookup_plan plan{request, book.size()};
  detail::output_file output{request.output};
  for (std::size_t item = 0; item < plan.items(); ++item) {
    output.write(detail::answer_lines(book, request.answer, plan.read(item)));
    request.on_progress({"Looking up IDs", item + 1, plan.items()});
  }
  output.commit();
}

}  // namespace gangway
