#include <csignal>
#include <cstdio>
#include <string>
#include <string_view>

#include <gangway/graph/cut_job.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/lookup_file.hpp>
#include <gangway/graph/lookup_job.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_job.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/launch/console_log.hpp>

#include "cut_table.hpp"
#include "graph_commands.hpp"
#include "graph_job.hpp"
#include "parquet/exec_parquet_cli.hpp"
#include "partition_summary.hpp"
#include "progress_line.hpp"

namespace cli {
namespace {

namespace gw = gangway;

gw::lookup_field field_named(std::string_view name) {
  using enum gw::lookup_field;
  if (name == "global" || name == "original") return name == "global" ? global : original;
  return name == "type" ? type : name == "shuffled" ? shuffled : name == "local" ? local : partition;
}

/// Lets `gangway lookup | head` end quietly, like any filter. Call it only when no workers are left to stop.
void exit_on_closed_pipe() { std::signal(SIGPIPE, SIG_DFL); }

/// A progress line would be mixed into results that go to the terminal.
bool prints_to_terminal(const std::string& output) { return output == "-" && ::isatty(STDOUT_FILENO) == 1; }

int look_up_in_book(const lookup_command& given, gw::lookup_file_options options) {
  progress_line line{!prints_to_terminal(given.out)};
  options.on_progress = line.callback();
  exit_on_closed_pipe();
  const std::string config = given.book == "-" ? "/dev/stdin" : given.book;
  given.edges ? gw::look_up_edges_in_book(config, options) : gw::look_up_nodes_in_book(config, options);
  return 0;
}

int look_up_in_dataset(const lookup_command& given, const gw::lookup_file_options& options) {
  gw::lookup_job lookup{given.dataset, given.parts, options};
  const auto result = run_graph_job(
      given.job, [&](const gw::job_endpoints& driver) { lookup.start(driver); },
      [&](gw::worker& self) { lookup.work(self); });
  if (is_reported_by_rank_0(result)) return 1;
  if (!result.failure) exit_on_closed_pipe();
  lookup.finish(result);
  return 0;
}

gw::graph_structure structure_named(std::string_view name) {
  using enum gw::graph_structure;
  return name == "geometric" ? geometric : name == "communities" ? communities : uniform;
}

void print_written(const partition_command& given, std::int64_t nodes) {
  if (given.parts == "-") return;
  fmt::print(stderr, "Wrote {} of {} to {}\n", count_with_noun(given.options.partitions, "partition"),
             count_with_noun(nodes, "node"), given.parts);
}

int partition_at_random(const partition_command& given) {
  const auto graph = gw::read_dataset(given.dataset);
  progress_line line{!prints_to_terminal(given.parts)};
  exit_on_closed_pipe();
  gw::partition_randomly(graph, given.parts, {given.options.partitions, given.options.seed, line.callback()});
  line.erase();
  print_written(given, graph.nodes());
  return 0;
}

int partition_by_levels(const partition_command& given) {
  exec_parquet_cli_if_needed(given.dataset);
  gw::partition_job partition{
      given.dataset, given.parts, {given.options, {given.checkpoint, given.checkpoint_interval}}};
  // Members wait for the slowest to read its share. Heartbeats find a dead worker much sooner.
  constexpr std::chrono::hours call_timeout{1};
  const auto result = run_graph_job(
      given.job, [&](const gw::job_endpoints& driver) { partition.start(driver); },
      [&](gw::worker& self) { partition.work(self); }, call_timeout);
  if (is_reported_by_rank_0(result)) return 1;
  const auto found = partition.finish(result);
  if (!found) return 0;
  print_written(given, found->report.nodes);
  exit_on_closed_pipe();
  gw::write_console(stdout, found->list);
  gw::write_console(given.parts == "-" ? stderr : stdout, partition_summary(found->report));
  return 0;
}

}  // namespace

int generate_command::run() const {
  progress_line line;
  const auto graph =
      gw::generate_dataset(dataset, {nodes, edges, chunks, seed, line.callback(), structure_named(structure)});
  line.erase();
  fmt::print(stderr, "Wrote {} and {} to {}\n", count_with_noun(graph.nodes(), "node"),
             count_with_noun(graph.edges(), "edge"), dataset);
  return 0;
}

int partition_command::run() const {
  return method == "random" ? partition_at_random(*this) : partition_by_levels(*this);
}

int cut_command::run() const {
  exec_parquet_cli_if_needed(dataset);
  gw::cut_job_options options{.cut = {.halos = halos}, .checkpoints = {checkpoint, checkpoint_interval}};
  options.parts_from = parts_from;
  options.format = [this](const gw::dataset& graph, const gw::cut_report& report) {
    return json ? to_json(graph, report) + '\n' : cut_as_table(graph, report);
  };
  options.on_resume = [this](const gw::progress& restored) {
    fmt::print(stderr, "gangway: resuming from {}, where {}% is done\n", checkpoint,
               100 * restored.done / restored.total);
  };
  gw::cut_job cut{dataset, parts, options};
  const auto result = run_graph_job(
      job, [&](const gw::job_endpoints& driver) { cut.start(driver); }, [&](gw::worker& self) { cut.work(self); });
  if (is_reported_by_rank_0(result)) return 1;
  gw::write_console(stdout, cut.finish(result));
  return 0;
}

int lookup_command::run() const {
  gw::lookup_file_options chosen = options;
  chosen.ids = ids;
  chosen.field = field_named(print);
  chosen.output = out;
  return book.empty() ? look_up_in_dataset(*this, chosen) : look_up_in_book(*this, chosen);
}

}  // namespace cli
