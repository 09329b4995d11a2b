#pragma once

#include <cstdint>
#include <utility>

#include <gangway/core/detail/fail.hpp>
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

GANGWAY_INLINE void run_graph_worker(worker& self, state_base& state, const progress_callback& on_progress,
                                     const graph_generation& body) {
  self.elastic(state, [&](process_group& group) {
    progress_emitter events{self, group.generation()};
    const auto report = [&](const progress& now) {
      report_progress(on_progress, now);
      if (group.rank() == 0) events.update(now);
    };
    try {
      const std::string result = body(group, report);
      if (group.rank() == 0) self.publish(graph_result_prefix + result);
    } catch (const error& failure) {
      if (group.failure()) throw;
      // With this code the driver ends the job instead of replacing the workers.
      throw error{errc::bad_input, failure.what()};
    }
  });
}

GANGWAY_INLINE std::string graph_job_output(const job_result& result) {
  if (result.failure) throw error{*result.failure};
  if (!result.was_driver) return "";
  if (result.output.empty()) fail(errc::job_failed, "all workers left the job before it had a result");
  return result.output.substr(sizeof graph_result_prefix);
}

GANGWAY_INLINE partitioned_graph read_partitioned_graph(worker& self, process_group& group,
                                                        const std::filesystem::path& dataset_path, job_input& parts) {
  const auto buffered = parts.buffered_path(self);
  partitioned_graph input;
  run_collectively(group, [&] {
    input.graph = read_dataset(dataset_path);
    input.parts = buffered ? read_partition_list(input.graph, {.path = *buffered, .name = parts.name()})
                           : read_assignment(input.graph, parts.name());
  });
  return input;
}

}  // namespace gangway::detail
