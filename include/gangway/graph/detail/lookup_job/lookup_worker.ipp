#pragma once

#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/lookup_job/answer_lines.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>
#include <gangway/graph/detail/lookup_job/lookup_worker.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/lookup_service.hpp>

namespace gangway::detail {

inline std::string answer_lines(const lookup_service& service, const id_translator& translator, lookup_field field,
                                const std::vector<std::int64_t>& ids) {
  if (field == lookup_field::type) return typed_ids_as_lines(service.ids(), ids);
  if (field == lookup_field::shuffled) return columns_as_lines(service.shuffled_ids(ids));
  if (field == lookup_field::global) return columns_as_lines(ids);
  if (field == lookup_field::original) return translator.original_lines(ids);
  return columns_as_lines(service.partitions_of(ids));
}

inline void check_lookup_options(const dataset& graph, const lookup_file_options& options) {
  if (options.field == lookup_field::local) fail(errc::invalid_argument, "local IDs need a partition book");
  if (options.numbering || !graph.renumbered()) return;
  fail(errc::invalid_argument,
       "the nodes of {} were renumbered when they were imported, so say which IDs {} holds: --original-ids for those "
       "of the imported files, or --global-ids for the dataset's own",
       graph.metadata.string(), input_name(options.ids));
}

GANGWAY_INLINE void continue_lookup(process_group& group, const dataset& graph, const assignment& parts,
                                    const std::filesystem::path& ids, const lookup_file_options& options,
                                    job_cursor& cursor, const answer_sink& deliver) {
  run_collectively(group, [&] { check_lookup_options(graph, options); });
  std::vector<std::filesystem::path> files{options.ids};
  for (const auto& type : graph.node_types) {
    if (!type.original_ids.empty()) files.push_back(type.original_ids);
  }
  cursor.watch_inputs(
      group, std::move(files), parts,
      fmt::format("field {}, item_bytes {}, original IDs {}, type '{}', header {}", static_cast<int>(options.field),
                  options.item_bytes, options.numbering == id_numbering::original, options.type,
                  options.header ? fmt::to_string(*options.header) : "unset"));
  std::optional<lookup_plan> plan;
  run_collectively(group, [&] { plan.emplace(ids, options, graph.node_types); });
  cursor.begin_generation(plan->bytes(), plan->items(), input_name(options.ids));
  report_progress(options.on_progress, {"Loading partitions"});
  const lookup_service service{group, parts};

  const auto report = [&] { report_progress(options.on_progress, {id_lookup_stage, cursor.done(), plan->items()}); };
  for (report(); !cursor.items.done(); report()) {
    const auto item = cursor.take(group);
    std::vector<std::int64_t> batch;
    run_collectively(group, [&] {
      if (item) batch = plan->read(*item);
      cursor.watch.check_if_due();
    });
    deliver(item, answer_lines(service, plan->translator(), options.field, batch));
  }
  cursor.check_inputs(group);
}

}  // namespace gangway::detail
