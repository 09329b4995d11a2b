#include <cstdlib>
#include <optional>

#include <gangway/graph/cut.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/lookup.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/lookup/partition_config.hpp>

#include "cut_output.hpp"
#include "graph_commands.hpp"
#include "progress_line.hpp"

namespace cli {
namespace {

namespace gw = gangway;

/// The IDs as a file that every worker can read. Of a stream, the first process keeps a `copy` and tells the others.
gw::id_file shared_ids(const std::string& path, std::optional<gw::id_stream_copy>& copy) {
  constexpr const char* variable = "GANGWAY_IDS_COPY";
  if (const char* inherited = std::getenv(variable)) return {inherited, gw::id_stream_copy::name_for(path)};
  if (!gw::id_stream_copy::is_needed_for(path)) return {path};
  auto file = copy.emplace(path).file();
  ::setenv(variable, file.path.c_str(), 1);
  return file;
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
  return job.run([&](gw::process_group& group) {
    const auto [graph, assignment] = read_together(group, dataset, parts);
    const bool speaks = group.rank() == 0;
    progress_line line{speaks};
    const auto cut = gw::measure_cut(group, graph, assignment, {.on_progress = line.callback()});
    line.erase();
    if (speaks) gw::detail::write_file("-", json ? cut_as_json(graph, cut) : cut_as_table(graph, cut));
  });
}

int lookup_command::run() const {
  std::optional<gw::id_stream_copy> copy;
  const auto id_list = shared_ids(ids, copy);
  const auto with_request = [&](bool speaks, auto look_up) {
    // Answers that scroll past are progress enough.
    progress_line line{speaks && (out != "-" || ::isatty(STDOUT_FILENO) == 0)};
    gw::lookup_request request{.ids = id_list, .answer = answer_named(print), .output = out};
    request.on_progress = line.callback();
    if (speaks) request.on_warning = [](std::string_view text) { fmt::print(stderr, "gangway: warning: {}\n", text); };
    look_up(request);
  };

  if (!book.empty()) {
    return workers{}.run([&](gw::process_group& group) {
      if (group.rank() > 0) return;  // Only under another launcher are there more.
      const auto maps = gw::read_partition_book(book);
      with_request(true, [&](const auto& request) { gw::look_up(edges ? maps.edges : maps.nodes, request); });
    });
  }
  return job.run([&](gw::process_group& group) {
    const auto assignment = read_together(group, dataset, parts).parts;
    with_request(group.rank() == 0, [&](const auto& request) { gw::look_up(group, assignment, request); });
  });
}

}  // namespace cli
