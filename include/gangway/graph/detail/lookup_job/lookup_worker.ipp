#pragma once

#include <charconv>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>
#include <gangway/graph/detail/lookup_job/lookup_worker.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway::detail {

/// Formats columns of integers as one line for each row, separated by spaces.
template <class First, class... Rest>
std::string columns_as_lines(const std::vector<First>& first, const std::vector<Rest>&... rest) {
  constexpr std::size_t max_digits = 20;
  std::string text((1 + sizeof...(rest)) * (max_digits + 1) * first.size(), '\0');
  char* end = text.data();
  const auto put = [&](auto number) {
    end = std::to_chars(end, end + max_digits, number).ptr;
    *end++ = ' ';
  };
  for (std::size_t row = 0; row < first.size(); ++row) {
    put(first[row]);
    (put(rest[row]), ...);
    end[-1] = '\n';
  }
  text.resize(end - text.data());
  return text;
}

inline std::string typed_ids_as_lines(const id_map& map, std::span<const std::int64_t> ids) {
  std::vector<std::uint32_t> types(ids.size());
  std::vector<std::int64_t> typed_ids(ids.size());
  map.to_typed(ids, types, typed_ids);
  return columns_as_lines(types, typed_ids);
}

inline std::string answer_lines(lookup_service& service, lookup_field field, std::span<const std::int64_t> ids) {
  if (field == lookup_field::type) return typed_ids_as_lines(service.ids(), ids);
  if (field == lookup_field::shuffled) return columns_as_lines(service.shuffled_ids(ids));
  return columns_as_lines(service.partitions_of(ids));
}

GANGWAY_INLINE std::string answer_lines(const partition_map& book, lookup_field field,
                                        std::span<const std::int64_t> ids) {
  if (field == lookup_field::type) return typed_ids_as_lines(book.ids(), ids);
  if (field == lookup_field::local) {
    std::vector<std::int64_t> local_ids(ids.size());
    book.local_ids(ids, local_ids);
    return columns_as_lines(local_ids);
  }
  std::vector<std::uint32_t> partitions(ids.size());
  book.partitions_of(ids, partitions);
  return columns_as_lines(partitions);
}

GANGWAY_INLINE void continue_lookup(process_group& group, const assignment& parts, const std::filesystem::path& ids,
                                    const lookup_file_options& options, job_cursor& cursor,
                                    const answer_sink& deliver) {
  if (options.field == lookup_field::local) fail(errc::invalid_argument, "local IDs need a partition book");
  std::int64_t nodes = 0;
  for (const auto& type : parts.types) nodes += type.count;
  cursor.watch_inputs(group, {options.ids}, parts,
                      fmt::format("field {}, item_bytes {}", static_cast<int>(options.field), options.item_bytes));
  std::optional<lookup_plan> plan;
  run_collectively(group, [&] { plan.emplace(ids, options, nodes); });
  cursor.begin_generation(plan->bytes(), plan->items(), input_name(options.ids));
  if (cursor.at_start() && group.rank() == 0) plan->warn_of_title(options);
  report_progress(options.on_progress, {"Loading partitions"});
  lookup_service service{group, parts};

  const auto report = [&] { report_progress(options.on_progress, {id_lookup_stage, cursor.done(), plan->items()}); };
  for (report(); !cursor.items.done(); report()) {
    const auto item = cursor.take(group);
    std::vector<std::int64_t> batch;
    run_collectively(group, [&] {
      if (item) batch = plan->read(*item);
      cursor.watch.check_if_due();
    });
    deliver(item, answer_lines(service, options.field, batch));
  }
  cursor.check_inputs(group);
}

}  // namespace gangway::detail
