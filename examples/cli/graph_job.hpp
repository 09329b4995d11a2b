// Runs `cut`, `lookup` or `dispatch` as an elastic job, according to the job flags. Worker processes rerun the user's
// command line, so everything that a subcommand does before `run_graph_job` also happens in each of them.
#pragma once

#include <functional>
#include <optional>

#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>

#include "job_settings.hpp"

namespace cli {

/// Runs the job to its end, and shows its progress. `on_start` is called in the driver only.
gangway::job_result run_graph_job(const job_settings& job,
                                  const std::function<void(const gangway::job_endpoints&)>& on_start,
                                  const std::function<void(gangway::worker&)>& work,
                                  std::optional<gangway::duration> default_call_timeout = {});

/// Whether the job failed, and rank 0 of another launcher prints the cause.
bool is_reported_by_rank_0(const gangway::job_result& result);

}  // namespace cli
