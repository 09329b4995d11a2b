#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/lookup_job/lookup_job.hpp>

namespace gangway::detail {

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
  book.partitions_of(ids, partitions);
  return as_lines(partitions);
}

GANGWAY_INLINE answer_sink gathering_sink(process_group& group, std::function<void(std::string_view)> write) {
  return [&group, write = std::move(write), all = ragged<char>{}](auto /*item*/, std::string_view lines) mutable {
    group.gather_uneven(lines, all, 0);
    run_collectively(group, [&] {
      if (group.rank() == 0) write({all.values.data(), all.values.size()});
    });
  };
}

GANGWAY_INLINE void continue_lookup(process_group& group, const assignment& parts, const lookup_request& request,
                                    job_cursor& place, const answer_sink& deliver,
                                    const std::function<void()>& commit) {
  if (request.answer == lookup_answer::local) fail(errc::invalid_argument, "local IDs need a partition book");
  std::int64_t nodes = 0;
  for (const auto& type : parts.types) nodes += type.count;
  std::optional<lookup_plan> plan;
  run_collectively(group, [&] { plan.emplace(request, nodes); });
  place.open(group, plan->bytes(), plan->items(), request.ids.name);
  if (place.at_start()) plan->warn_of_title(request);
  tell_progress(request.on_progress, {"Loading partitions"});
  lookup_service service{group, parts};

  const auto report_progress = [&] {
    tell_progress(request.on_progress, {"Looking up IDs", place.done(), plan->items()});
  };
  for (report_progress(); !place.items.done(); report_progress()) {
    const auto item = place.take(group);
    std::vector<std::int64_t> ids;
    run_collectively(group, [&] {
      if (item) ids = plan->read(*item);
    });
    deliver(item, answer_lines(service, request.answer, ids));
    commit();
  }
}

GANGWAY_INLINE void look_up(process_group& group, const assignment& parts, const lookup_request& request) {
  std::optional<atomic_file> output;
  run_collectively(group, [&] {
    if (group.rank() == 0) output.emplace(request.output);
  });
  job_cursor place;
  const auto write = [&](std::string_view lines) { output->write(lines); };
  continue_lookup(group, parts, request, place, gathering_sink(group, write), [] {});
  run_collectively(group, [&] {
    if (output) output->commit();
  });
}

GANGWAY_INLINE void look_up(const partition_map& book, const lookup_request& request) {
  if (request.answer == lookup_answer::shuffled) {
    fail(errc::invalid_argument, "the IDs of a partition book are shuffled already");
  }
  const lookup_plan plan{request, book.size()};
  plan.warn_of_title(request);
  atomic_file output{request.output};
  for (std::size_t item = 0; item < plan.items(); ++item) {
    output.write(answer_lines(book, request.answer, plan.read(item)));
    tell_progress(request.on_progress, {"Looking up IDs", item + 1, plan.items()});
  }
  output.commit();
}

}  // namespace gangway::detail
