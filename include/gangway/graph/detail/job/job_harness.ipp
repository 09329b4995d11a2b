#pragma once

#include <cstdint>
#include <stdexcept>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/state/state_runtime.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// Precedes a published result, so that an empty result differs from none.
inline constexpr char graph_result_prefix = '+';

/// Emits a `progress` event when the stage or the whole percentage changes, which keeps a long job's log short.
class progress_emitter {
 public:
  progress_emitter(worker& self, std::uint64_t generation) : self_{self}, generation_{generation} {}

  void update(const progress& now) {
    const std::uint64_t percent = now.total == 0 ? 0 : 100 * now.done / now.total;
    if (now.stage == stage_ && percent == percent_) return;
    stage_ = now.stage;
    percent_ = percent;
    self_.emit("progress", {{"generation", static_cast<std::int64_t>(generation_)},
                            {"stage", stage_},
                            {"done", static_cast<std::int64_t>(now.done)},
                            {"total", static_cast<std::int64_t>(now.total)}});
  }

 private:
  worker& self_;
  std::uint64_t generation_;
  std::string stage_;
  std::uint64_t percent_ = 0;
};

/// Ends a generation in which `failure` was thrown on all members.
[[noreturn]] inline void end_generation(process_group& group, const error& failure) {
  if (failure.code() == errc::io) {
    // An exception of another type costs only this worker. The others wait for the group to fail with it.
    if (failure.rank().value_or(group.rank()) == group.rank()) throw std::runtime_error{failure.what()};
    group.barrier();
  }
  // With this code the driver ends the job instead of replacing the workers.
  throw error{errc::bad_input, failure.what()};
}

/// The file that says how many partitions there are.
inline std::filesystem::path index_of_partitioning(const std::filesystem::path& parts) {
  std::error_code absent;
  return is_directory(parts, absent) ? partition_meta_in(parts) : parts;
}

GANGWAY_INLINE void job_harness::start(const job_endpoints& driver) {
  if (settings_.parts.empty()) return;
  if (settings_.keeps_checkpoints && parts_.is_streamed()) {
    fail(errc::invalid_argument,
         "a checkpoint needs the partitioning in files, but {} is a stream; save it to a file first", parts_.name());
  }
  parts_.serve(driver);
}

GANGWAY_INLINE std::vector<std::filesystem::path> job_harness::input_files() const {
  const auto index = index_of_partitioning(settings_.parts);
  std::vector files{settings_.dataset, settings_.dataset / "metadata.json", index};
  try {
    const dataset graph = read_dataset(settings_.dataset);
    for (auto& file : graph.files()) files.push_back(std::move(file));
    if (index != partition_meta_in(index.parent_path())) return files;
    for (const auto& type : graph.node_types) files.push_back(partition_file_in(index.parent_path(), type));
  } catch (const error&) {  // Ignored: the dataset may be on the workers' hosts only. If not, they report the error.
  }
  return files;
}

GANGWAY_INLINE void job_harness::run(worker& self, state_base& state, job_cursor& cursor, const body& work) {
  self.end_with_work();
  private_access::inner(state).is_only_for_resuming = true;
  self.elastic(state, [&](process_group& group) {
    try {
      const std::string result = run_generation(self, group, cursor, work);
      if (group.rank() == 0) self.publish(graph_result_prefix + result);
    } catch (const error& failure) {
      if (group.failure()) throw;
      end_generation(group, failure);
    }
  });
}

GANGWAY_INLINE std::string job_harness::run_generation(worker& self, process_group& group, job_cursor& cursor,
                                                       const body& work) {
  const bool has_parts = !settings_.parts.empty();
  std::string arguments = "dataset " + settings_.dataset.string();
  if (has_parts) arguments += ", parts " + parts_.name();
  if (settings_.parts_from) arguments += fmt::format(" from {}", *settings_.parts_from);
  if (!settings_.arguments.empty()) arguments += ", " + settings_.arguments;
  require_same_arguments(group, arguments);
  const auto buffered = has_parts ? parts_.buffered_path(self) : std::nullopt;
  dataset graph;
  assignment parts;
  // Collective, so that a file that is missing on one host fails all workers at once, with one message.
  run_collectively(group, [&] {
    cursor.watch.check();
    for (const auto& index :
         {settings_.dataset, settings_.dataset / "metadata.json", index_of_partitioning(settings_.parts)}) {
      cursor.watch.add(index);
    }
    graph = read_dataset(settings_.dataset);
    if (!has_parts) return;
    parts = buffered
                ? read_partition_list(graph, {.path = *buffered, .name = parts_.name(), .first = settings_.parts_from})
                : read_assignment(graph, parts_.name(), settings_.parts_from);
  });
  progress_emitter events{self, group.generation()};
  const progress_callback report = [&](const progress& now) {
    report_progress(settings_.on_progress, now);
    if (group.rank() == 0) events.update(now);
  };
  return work({group, graph, parts, report});
}

GANGWAY_INLINE std::string job_harness::output_of(const job_result& result) {
  if (result.failure) throw error{*result.failure};
  if (!result.was_driver) return "";
  if (result.output.empty()) fail(errc::job_failed, "all workers left the job before it had a result");
  return result.output.substr(sizeof graph_result_prefix);
}

}  // namespace gangway::detail
