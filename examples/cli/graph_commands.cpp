#include <csignal>
#include <functional>
#include <memory>
#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/cut.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/detail/lookup_job/job_input.hpp>
#include <gangway/graph/detail/lookup_job/lookup_job.hpp>
#include <gangway/graph/detail/lookup_job/result_collector.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/import.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/lookup/partition_config.hpp>

#include "cut_output.hpp"
#include "graph_commands.hpp"
#include "parquet/hand_over.hpp"
#include "progress_line.hpp"
#include "workers.hpp"

namespace cli {
namespace {

namespace gw = gangway;
using gw::detail::job_input;

struct partitioned_graph {
  gw::dataset graph;
  gw::assignment parts;
};

/// Read within the job, so that a host that lacks a file fails all the workers at once, with one message.
partitioned_graph read_together(gw::process_group& group, const job_store& store, const std::string& dataset,
                                job_input& parts) {
  const auto copy = parts.copy_for(group, store);
  partitioned_graph input;
  gw::run_collectively(group, [&] {
    input.graph = gw::read_dataset(dataset);
    input.parts = copy ? gw::detail::read_one_list(input.graph, {.path = *copy, .name = parts.name()})
                       : gw::read_assignment(input.graph, parts.name());
  });
  return input;
}

gw::store::tcp connect(const std::string& host, std::uint16_t port, const gw::secret& key) {
  // Both ends are in this process, whose driver cannot yet say that it has no descriptor to accept with.
  gw::detail::require_spare_descriptors(8);
  return {host, port, key, gw::detail::store_thread::patience};
}

gw::detail::lookup_answer answer_named(std::string_view name) {
  using enum gw::detail::lookup_answer;
  return name == "type" ? type : name == "shuffled" ? shuffled : name == "local" ? local : partition;
}

void warn(std::string_view text) { fmt::print(stderr, "gangway: warning: {}\n", text); }

void tell_size(const gw::dataset& graph, const std::string& folder) {
  fmt::print(stderr, "Wrote {} and {} to {}\n", counted(graph.nodes(), "node"), counted(graph.edges(), "edge"), folder);
}

/// For when no worker is left to stop: `gangway lookup | head` then ends as quietly as any filter.
void end_with_the_reader() { std::signal(SIGPIPE, SIG_DFL); }

int look_up_in_book(const lookup_command& given, gw::detail::lookup_request request) {
  if (!speaks_to_user()) return 0;
  job_input ids{"ids", given.ids};
  request.ids.path = ids.take_in();
  const auto maps = gw::read_partition_book(given.book == "-" ? "/dev/stdin" : given.book);
  // Answers that scroll past are progress enough.
  progress_line line{given.out != "-" || ::isatty(STDOUT_FILENO) == 0};
  request.on_progress = line.callback();
  request.on_warning = warn;
  end_with_the_reader();
  gw::detail::look_up(given.edges ? maps.edges : maps.nodes, request);
  return 0;
}

int look_up_in_dataset(const lookup_command& given, const gw::detail::lookup_request& asked) {
  using lookup_state = gw::state<gw::detail::job_cursor>;
  std::optional<gw::detail::atomic_file> output;
  std::optional<gw::detail::temp_file> answers;
  job_input ids{"ids", given.ids};
  job_input parts{"parts", given.parts};
  std::optional<gw::detail::store_thread> collector;
  const auto prepare = [&] {
    output.emplace(given.out);  // Now, so that a wrong path costs no work.
    answers.emplace();
    ids.take_in();
    parts.take_in();
  };
  const auto attend = [&](const std::string& host, std::uint16_t port, const gw::secret& key) {
    ids.offer(connect(host, port, key));
    parts.offer(connect(host, port, key));
    collector.emplace(connect(host, port, key), [&](auto& store) { gw::detail::collect_answers(store, *answers); });
  };

  // Without a store there is no driver, and rank 0 is the process that delivers.
  const auto work = [&](gw::process_group& group, gw::state_base& state, const gw::progress_callback& on_progress,
                        const job_store& store) {
    gw::detail::answer_sink sink;
    if (store) {
      sink = [&](auto item, std::string_view lines) { gw::detail::send_answers(store, group, item, lines); };
    } else {
      sink = gw::detail::gathering_sink(group, [&](std::string_view lines) { answers->append(lines); });
    }
    gw::detail::lookup_request request = asked;
    if (const auto copy = ids.copy_for(group, store)) request.ids.path = *copy;
    request.on_progress = on_progress;
    if (group.rank() == 0) request.on_warning = warn;
    gw::detail::continue_lookup(group, read_together(group, store, given.dataset, parts).parts, request,
                                *static_cast<lookup_state&>(state), sink, [&] { state.commit(); });
    return std::string{};
  };
  const auto deliver = [&](const std::string& /*nothing*/) {
    end_with_the_reader();
    answers->copy_to(*output);
    output->commit();
  };
  return run_task(given.job, {[] { return std::make_unique<lookup_state>(); }, work, deliver, prepare, attend});
}

}  // namespace

int import_command::run() const {
  progress_line line;
  gw::import_options reporting = options;
  reporting.on_progress = line.callback();
  reporting.on_warning = [&](std::string_view text) {
    line.erase();
    warn(text);
  };
  const auto graph = gw::import_dataset(file, dataset, reporting);
  line.erase();
  tell_size(graph, dataset);
  const auto mapping = graph.metadata.parent_path() / gw::detail::dataset_writer::ids_file;
  if (exists(mapping)) fmt::print(stderr, "The nodes are numbered anew; {} has their old IDs\n", mapping.string());
  return 0;
}

int generate_command::run() const {
  progress_line line;
  const auto graph = gw::generate_dataset(dataset, {nodes, edges, chunks, seed, line.callback()});
  line.erase();
  tell_size(graph, dataset);
  return 0;
}

int partition_command::run() const {
  const auto graph = gw::read_dataset(dataset);
  progress_line line{parts != "-" || ::isatty(STDOUT_FILENO) == 0};
  end_with_the_reader();
  gw::partition_randomly(graph, parts, {partitions, seed, line.callback()});
  line.erase();
  if (parts == "-") return 0;
  fmt::print(stderr, "Wrote {} of {} to {}\n", counted(partitions, "partition"), counted(graph.nodes(), "node"), parts);
  return 0;
}

int cut_command::run() const {
  hand_over_if_parquet(dataset);
  job_input partitioning{"parts", parts};
  const auto prepare = [&] {
    if (!checkpoint.empty() && gw::detail::is_stream(parts)) {
      gw::detail::fail(gw::errc::invalid_argument, "--checkpoint needs --parts in files, to know them again");
    }
    partitioning.take_in();
  };
  const auto attend = [&](const std::string& host, std::uint16_t port, const gw::secret& key) {
    partitioning.offer(connect(host, port, key));
  };
  const auto make_state = [&] {
    return std::make_unique<gw::cut_state>(gw::detail::cut_so_far{},
                                           gw::checkpoint_options{checkpoint, checkpoint_interval});
  };
  const auto work = [&](gw::process_group& group, gw::state_base& state, const gw::progress_callback& on_progress,
                        const job_store& store) {
    const auto [graph, assignment] = read_together(group, store, dataset, partitioning);
    auto& so_far = static_cast<gw::cut_state&>(state);
    if (!checkpoint.empty() && so_far->place.resumes(group, graph, assignment, checkpoint) && group.rank() == 0) {
      fmt::print(stderr, "gangway: resuming from {}, where {}% is done\n", checkpoint,
                 100 * so_far->place.done() / so_far->place.total());
    }
    const auto cut = gw::measure_cut(group, so_far, graph, assignment, {.on_progress = on_progress, .halos = halos});
    return json ? cut_as_json(graph, cut) : cut_as_table(graph, cut);
  };
  const auto deliver = [](const std::string& text) { gw::detail::write_file("-", text); };
  return run_task(job, {.make_state = make_state,
                        .work = work,
                        .deliver = deliver,
                        .prepare = prepare,
                        .attend = attend,
                        .keeps_checkpoints = !checkpoint.empty()});
}

int lookup_command::run() const {
  const gw::detail::lookup_request request{
      .ids = {ids, gw::detail::input_name(ids)}, .answer = answer_named(print), .output = out};
  return book.empty() ? look_up_in_dataset(*this, request) : look_up_in_book(*this, request);
}

}  // namespace cli
