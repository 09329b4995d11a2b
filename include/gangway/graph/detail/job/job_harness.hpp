// What the elastic graph jobs share: the worker loop, progress events, reading the input and returning the result.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/job/job_input.hpp>
#include <gangway/graph/progress.hpp>
#include <gangway/lookup/assignment.hpp>

namespace gangway::detail {

/// One generation of a graph job. Rank 0's return value is the job's result. An error that leaves the group usable must
/// be thrown on all members: it counts as bad input, and ends the job without a retry.
using graph_generation = std::function<std::string(process_group&, const progress_callback&)>;

/// Runs `body` in each generation. Its progress goes to `on_progress`, and from rank 0 to the job's `progress` events.
void run_graph_worker(worker& self, state_base& state, const progress_callback& on_progress,
                      const graph_generation& body);

/// Throws the job's failure, if any. Returns the result in the driver, and an empty string in other processes.
std::string graph_job_output(const job_result& result);

struct partitioned_graph {
  dataset graph;
  assignment parts;
};

/// Collective, so that a file that is missing on one host fails all workers at once, with one message.
partitioned_graph read_partitioned_graph(worker& self, process_group& group, const std::filesystem::path& dataset_path,
                                         job_input& parts);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/job_harness.ipp>
#endif
