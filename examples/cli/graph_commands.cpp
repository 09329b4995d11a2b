#include <csignal>
#include <functional>
#include <memory>
#include <optional>

#include <gangway/graph/cut.hpp>
#include <gangway/graph/detail/id_stream_copy.hpp>
#include <gangway/graph/detail/spool.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/lookup.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/lookup/partition_config.hpp>

#include "cut_output.hpp"
#include "graph_commands.hpp"
#include "progress_line.hpp"
#include "workers.hpp"

namespace cli {
namespace {

namespace gw = gangway;

/// The IDs as a file that every worker can read. Of a stream, the first process keeps a `copy` and tells the others.
gw::id_file shared_ids(const std::string& path, std::optional<gw::detail::id_stream_copy>& copy) {
  using gw::detail::id_stream_copy;
  const auto copied = handed_down("GANGWAY_COMMAND_IDS", [&] {
    return id_stream_copy::is_needed_for(path) ? std::optional{copy.emplace(path).path()} : std::nullopt;
  });
  return {copied.value_or(path), id_stream_copy::name_for(path)};
}

struct partitioned_graph {
  gw::dataset graph;
  gw::assignment parts;
};

/// Read within the job, so that a host that lacks a file fails all the workers at once, with one message.
partitioned_graph read_together(gw::process_group& group, const std::string& dataset, const std::string& parts) {
  partitioned_graph input;
  gw::detail::together(group, [&] {
    input.graph = gw::read_dataset(dataset);
    input.parts = gw::read_assignment(input.graph, parts);
  });
  return input;
}

gw::lookup_answer answer_named(std::string_view name) {
  using enum gw::lookup_answer;
  return name == "type" ? type : name == "shuffled" ? shuffled : name == "local" ? local : partition;
}

void warn(std::string_view text) { fmt::print(stderr, "gangway: warning: {}\n", text); }

/// For when no worker is left to stop: `gangway lookup | head` then ends as quietly as any filter.
void end_with_the_reader() { std::signal(SIGPIPE, SIG_DFL); }

int look_up_in_book(const lookup_command& given, gw::lookup_request request) {
  const auto maps = gw::read_partition_book(given.book);
  // Answers that scroll past are progress enough.
  progress_line line{given.out != "-" || ::isatty(STDOUT_FILENO) == 0};
  request.on_progress = line.callback();
  request.on_warning = warn;
  end_with_the_reader();
  gw::look_up(given.edges ? maps.edges : maps.nodes, request);
  return 0;
}

int look_up_in_dataset(const lookup_command& given, const gw::lookup_request& asked) {
  using lookup_state = gw::state<gw::detail::lookup_so_far>;
  std::optional<gw::detail::output_file> output;
  std::optional<gw::detail::spool> answers;
  if (speaks_to_user(given.job)) output.emplace(given.out);  // Now, so that a wrong path costs no work.
  const std::string spool = handed_down("GANGWAY_COMMAND_SPOOL", [&] { return answers.emplace().path(); }).value();

  const auto work = [&](gw::process_group& group, gw::basic_state& state, const gw::progress_callback& on_progress) {
    gw::lookup_request request = asked;
    request.on_progress = on_progress;
    if (group.rank() == 0) request.on_warning = warn;
    gw::detail::continue_lookup(group, read_together(group, given.dataset, given.parts).parts, request,
                                *static_cast<lookup_state&>(state), std::bind_front(gw::detail::spool::write, spool),
                                [&] { state.commit(); });
    return std::string{};
  };
  const auto deliver = [&](const std::string& /*nothing*/) {
    end_with_the_reader();
    answers->copy_to(*output);
    output->commit();
  };
  return run_task(given.job, {[] { return std::make_unique<lookup_state>(); }, work, deliver});
}

}  // namespace

int generate_command::run() const {
  progress_line line;
  gw::generate_dataset(dataset, {nodes, edges, chunks, seed, line.callback()});
  line.erase();
  fmt::print(stderr, "Wrote {} and {} to {}\n", counted(nodes, "node"), counted(edges, "edge"), dataset);
  return 0;
}

int partition_command::run() const {
  const auto graph = gw::read_dataset(dataset);
  progress_line line;
  gw::partition_randomly(graph, parts, {partitions, seed, line.callback()});
  line.erase();
  fmt::print(stderr, "Wrote {} of {} to {}\n", counted(partitions, "partition"), counted(graph.nodes(), "node"), parts);
  return 0;
}

int cut_command::run() const {
  const auto work = [&](gw::process_group& group, gw::basic_state& state, const gw::progress_callback& on_progress) {
    const auto [graph, assignment] = read_together(group, dataset, parts);
    const auto cut =
        gw::measure_cut(group, static_cast<gw::cut_state&>(state), graph, assignment, {.on_progress = on_progress});
    return json ? cut_as_json(graph, cut) : cut_as_table(graph, cut);
  };
  const auto deliver = [](const std::string& text) { gw::detail::write_file("-", text); };
  return run_task(job, {[] { return std::make_unique<gw::cut_state>(); }, work, deliver});
}

int lookup_command::run() const {
  if (!book.empty() && !speaks_to_user(job)) return 0;
  std::optional<gw::detail::id_stream_copy> copy;
  const gw::lookup_request request{.ids = shared_ids(ids, copy), .answer = answer_named(print), .output = out};
  return book.empty() ? look_up_in_dataset(*this, request) : look_up_in_book(*this, request);
}

}  // namespace cli
