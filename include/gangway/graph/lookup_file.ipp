#pragma once

#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/io/buffered_stream.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/io/protected_files.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>
#include <gangway/graph/detail/lookup_job/lookup_worker.hpp>
#include <gangway/graph/lookup_file.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway {

GANGWAY_INLINE void look_up_file(process_group& group, const assignment& parts, const lookup_file_options& options) {
  std::optional<detail::atomic_file> output;
  run_collectively(group, [&] {
    if (group.rank() > 0) return;
    auto inputs = detail::sources_of(parts);
    inputs.push_back(options.ids);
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
  detail::continue_lookup(group, parts, options.ids, options, cursor, write_on_rank_0);
  run_collectively(group, [&] {
    if (output) output->commit();
  });
}

GANGWAY_INLINE void look_up_file(const partition_map& book, const lookup_file_options& options) {
  if (options.field == lookup_field::shuffled) {
    detail::fail(errc::invalid_argument, "the IDs of a partition book are already shuffled");
  }
  detail::protected_files{{options.ids}}.refuse_to_write(options.output);
  detail::input_watch watch;
  watch.add(options.ids);
  std::optional<detail::buffered_stream> buffered;
  if (detail::is_stream(options.ids)) buffered.emplace(options.ids);
  const detail::lookup_plan plan{buffered ? buffered->path() : options.ids.string(), options, book.size()};
  plan.warn_of_title(options);
  detail::atomic_file output{options.output};
  for (std::size_t item = 0; item < plan.items(); ++item) {
    output.write(detail::answer_lines(book, options.field, plan.read(item)));
    detail::report_progress(options.on_progress, {detail::id_lookup_stage, item + 1, plan.items()});
  }
  watch.check();
  output.commit();
}

}  // namespace gangway
