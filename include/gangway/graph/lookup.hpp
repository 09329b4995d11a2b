#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/output_file.hpp>
#include <gangway/graph/detail/bookmark.hpp>
#include <gangway/graph/detail/lookup_plan.hpp>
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

struct lookup_so_far {
  bookmark place;
  std::uint64_t output_bytes = 0;
};

/// Collective. Rank 0 gets the answers through `write`, with their offset in the whole output, before each `commit`.
inline void continue_lookup(process_group& group, const assignment& parts, const lookup_request& request,
                            lookup_so_far& so_far, const std::function<void(std::uint64_t, std::string_view)>& write,
                            const std::function<void()>& commit) {
  if (request.answer == lookup_answer::local) fail(errc::invalid_argument, "local IDs need a partition book");
  std::int64_t nodes = 0;
  for (const auto& type : parts.types) nodes += type.count;
  std::optional<lookup_plan> plan;
  together(group, [&] { plan.emplace(request, nodes); });
  so_far.place.open(group, plan->bytes(), plan->items(), request.ids.name);
  if (so_far.place.at_start()) plan->warn_of_title(request);
  request.on_progress({"Loading partitions"});
  lookup_service service{group, parts};

  const auto report_progress = [&] { request.on_progress({"Looking up IDs", so_far.place.done(), plan->items()}); };
  ragged<char> lines;
  for (report_progress(); !so_far.place.items.done(); report_progress()) {
    std::vector<std::int64_t> ids;
    together(group, [&, item = so_far.place.take(group)] {
      if (item) ids = plan->read(*item);
    });
    const std::string mine = answer_lines(service, request.answer, ids);
    group.gather_uneven(mine, lines, 0);
    together(group, [&] {
      if (group.rank() == 0) write(so_far.output_bytes, {lines.values.data(), lines.values.size()});
    });
    std::array<std::uint64_t, 1> written{mine.size()};
    group.allreduce(written, sum);
    so_far.output_bytes += written[0];
    commit();
  }
}

}  // namespace detail

/// Collective. Answers a file of global node IDs. Every member reads a part of it, and rank 0 writes the output.
/// Bad input that any member meets is thrown on all, and leaves the group usable.
inline void look_up(process_group& group, const assignment& parts, const lookup_request& request) {
  std::optional<detail::output_file> output;
  detail::together(group, [&] {
    if (group.rank() == 0) output.emplace(request.output);
  });
  detail::lookup_so_far so_far;
  const auto append = [&](std::uint64_t /*offset*/, std::string_view lines) { output->write(lines); };
  detail::continue_lookup(group, parts, request, so_far, append, [] {});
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
  plan.warn_of_title(request);
  detail::output_file output{request.output};
  for (std::size_t item = 0; item < plan.items(); ++item) {
    output.write(detail::answer_lines(book, request.answer, plan.read(item)));
    request.on_progress({"Looking up IDs", item + 1, plan.items()});
  }
  output.commit();
}

}  // namespace gangway
