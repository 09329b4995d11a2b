#include <chrono>
#include <cstdio>

#include <gangway/graph/dispatch_job.hpp>

#include "cut_table.hpp"
#include "dispatch_command.hpp"
#include "graph_job.hpp"
#include "parquet/exec_parquet_cli.hpp"

namespace cli {

int dispatch_command::run() const {
  namespace gw = gangway;
  exec_parquet_cli_if_needed(dataset);
  gw::dispatch_job_options settings{
      .dispatch = options, .checkpoints = {checkpoint, checkpoint_interval}, .parts_from = parts_from};
  settings.on_resume = [this](const gw::progress& restored) {
    fmt::print(stderr, "gangway: resuming from {}, in stage {} of {}\n", checkpoint, restored.done + 1, restored.total);
  };
  gw::dispatch_job dispatch{dataset, parts, out, settings};
  // Members wait for the slowest item, which may be a whole partition. Heartbeats find a dead worker much sooner.
  constexpr std::chrono::hours call_timeout{1};
  const auto result = run_graph_job(
      job, [&](const gw::job_endpoints& driver) { dispatch.start(driver); },
      [&](gw::worker& self) { dispatch.work(self); }, call_timeout);
  if (is_reported_by_rank_0(result)) return 1;
  const auto written = dispatch.finish(result);
  if (!written) return 0;
  fmt::print(stderr, "Wrote {} with {}, {} and {} to {}\n", count_with_noun(written->partitions, "partition"),
             count_with_noun(written->nodes, "node"), count_with_noun(written->edges, "edge"),
             count_with_noun(written->halo_nodes, "halo node"), out);
  if (options.format == gw::dispatch_format::dgl && written->empty_features > 0) {
    fmt::print(stderr,
               "gangway: warning: some partitions lack a type that has features. DGL's load_partition opens them, but "
               "its DistGraphServer fails on a feature of no rows. For that, give each partition some of each type\n");
  }
  return 0;
}

}  // namespace cli
