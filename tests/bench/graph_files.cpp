// Loading and `gangway cut` beside `wc -l` on the same cached files, and how a cut grows with its work.
// Usage: bench_graph_files [DIVISOR], which makes every size that many times smaller.
// It starts itself as `bench_graph_files load|cut FOLDER WORKERS` for what runs in worker processes.
#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/graph/cut.hpp>
#include <gangway/graph/detail/import/portable_random.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/transport/automatic.hpp>

#include "bench/figures.hpp"
#include "bench/timing.hpp"
#include "graph/plain_reading.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using gw::detail::json_value;
using std::filesystem::path;

namespace {

constexpr int runs = 3;

/// Random partitions repeat after so many nodes, which makes them quick to write and is too long for a processor to
/// learn.
constexpr std::int64_t period = 1'000'003;

std::vector<std::uint32_t> repeating_partitions(std::uint32_t partitions) {
  gw::detail::portable_random random{partitions};
  std::vector<std::uint32_t> values(period);
  for (auto& value : values) value = static_cast<std::uint32_t>(random.below(partitions));
  return values;
}

/// This process's share of what it maps, so that a shared table counts once in a sum.
double proportional_mib() {
  std::ifstream totals{"/proc/self/smaps_rollup"};
  for (std::string word; totals >> word && word != "Pss:";) continue;
  double kib = 0;
  totals >> kib;
  return kib / 1024;
}

void load_in_worker(gw::process_group& group, const path& folder) {
  const auto graph = gw::read_dataset(folder);
  std::optional<gw::lookup_service> service;
  group.barrier();
  const double seconds = support::seconds_of([&] {
    service.emplace(group, gw::read_assignment(graph, folder));
    group.barrier();
  });
  const auto truth = repeating_partitions(service->partitions());
  std::vector<std::int64_t> ids;
  for (auto id = graph.nodes() - 1; id >= 0; id -= 199) ids.push_back(id);
  EXPECT(std::ranges::equal(service->partitions_of(ids), ids, {}, {}, [&](auto id) { return truth[id % period]; }));
  group.barrier();
  if (group.rank() == 0) fmt::print(R"({{"microseconds": {:.0f}}})", seconds * 1e6);
}

void cut_in_worker(gw::process_group& group, const path& folder) {
  std::array mib{0.0};
  // The table and the buffers are all there at the last report.
  const auto note_memory = [&](const gw::progress& now) {
    if (now.total == 0 || now.done < now.total) return;
    mib[0] = proportional_mib();
    group.allreduce(mib, gw::sum);
  };
  gw::cut_report cut;
  group.barrier();
  const double seconds = support::seconds_of([&] {
    const auto graph = gw::read_dataset(folder);
    cut = gw::measure_cut(group, graph, gw::read_assignment(graph, folder / "parts"), {.on_progress = note_memory});
  });
  if (group.rank() != 0) return;
  fmt::print(R"({{"microseconds": {:.0f}, "kib": {:.0f}, "cut_edges": {}}})", seconds * 1e6, mib[0] * 1024,
             cut.cut_edges);
}

std::string output_of(const gw::command& command) {
  const auto result = gw::detail::run_command(command, std::chrono::minutes{10});
  if (!result.status.success()) gw::detail::fail(gw::errc::job_failed, "{}: {}", command.program, result.errors);
  return result.output;
}

json_value in_workers(const char* work, const path& folder, int workers) {
  return json_value::parse(output_of({gw::this_program().program, {work, folder, std::to_string(workers)}}), work);
}

/// Takes turns between `wc -l` and `work`, which gives its own seconds, and keeps the best of each.
template <class Work>
void beside_wc(const support::row& row, std::vector<std::string> files, double target, Work work) {
  files.insert(files.begin(), "-l");
  double ours = 1e9;
  double theirs = 1e9;
  for (int run = 0; run < runs; ++run) {
    theirs = std::min(theirs, support::seconds_of([&] { output_of({"wc", files}); }));
    ours = std::min(ours, work());
  }
  row.ours(ours);
  row.beside("wc -l", theirs, target);
}

void measure_loading(std::int64_t nodes, std::uint32_t partitions) {
  const support::scratch folder;
  folder.write("metadata.json", fmt::format(R"({{"node_type": ["n"], "num_nodes_per_type": [{}]}})", nodes));
  folder.write("partition_meta.json", fmt::format(R"({{"num_parts": {}}})", partitions));
  const auto values = repeating_partitions(partitions);
  const auto first_lines = [&](std::int64_t count) {
    return fmt::format("{}\n", fmt::join(values.begin(), values.begin() + count, "\n"));
  };
  const auto all_lines = first_lines(period);
  std::ofstream file{folder / "n.txt"};
  for (auto left = nodes; left > 0; left -= period) file << (left >= period ? all_lines : first_lines(left));
  file.close();
  beside_wc(
      {"graph_files", fmt::format("Work=Load {:g} M assignments;Partitions={}", 1e-6 * double(nodes), partitions), "s"},
      {folder / "n.txt"}, 3,
      [&] { return 1e-6 * double(in_workers("load", folder.path(), 2)["microseconds"].integer()); });
}

struct cut_size {
  std::int64_t nodes;
  std::int64_t edges;
  std::uint32_t partitions = 8;
  int chunks = 4;
  int workers = 2;
};

/// A generated graph, with its answer.
struct known_cut : support::scratch {
  gw::dataset graph;
  std::int64_t cut_edges = 0;

  explicit known_cut(const cut_size& size)
      : graph{gw::generate_dataset(path(), {size.nodes, size.edges, size.chunks})} {
    gw::partition_randomly(graph, *this / "parts", {size.partitions});
    cut_edges = support::plain_cut_edges(graph, *this / "parts");
  }
};

void measure_command(const cut_size& size) {
  const known_cut folder{size};
  std::vector<std::string> files;
  for (const auto& edges : folder.graph.edge_types) files.insert(files.end(), edges.chunks.begin(), edges.chunks.end());
  for (const auto& type : folder.graph.node_types) files.push_back(folder / "parts" / (type.name + ".txt"));
  const gw::command cut{GANGWAY_BIN_DIR "/gangway",
                        {"cut", "--dataset", folder.path(), "--parts", folder / "parts", "-n", "2", "--json"}};
  const auto labels = fmt::format("Work=`gangway cut`, {:g} M nodes, {:g} M csv edges;Partitions={}",
                                  1e-6 * double(size.nodes), 1e-6 * double(size.edges), size.partitions);
  const auto run = [&] { EXPECT(json_value::parse(output_of(cut), "cut")["cut_edges"].integer() == folder.cut_edges); };
  beside_wc({"graph_files", labels, "s"}, files, 5, [&] { return support::seconds_of(run); });
}

/// Milliseconds, and MiB of all workers.
std::array<double, 2> cost_of(const cut_size& size) {
  const known_cut folder{size};
  std::array cost{1e9, 0.0};
  for (int run = 0; run < runs; ++run) {
    const auto found = in_workers("cut", folder.path(), size.workers);
    EXPECT(found["cut_edges"].integer() == folder.cut_edges);
    cost = {std::min(cost[0], 1e-3 * double(found["microseconds"].integer())), double(found["kib"].integer()) / 1024};
  }
  return cost;
}

void measure_growth(const cut_size& base) {
  const auto before = cost_of(base);
  const auto ten_times = [&](std::string_view what, auto field) {
    cut_size size = base;
    size.*field *= 10;
    const auto after = cost_of(size);
    const auto labels = fmt::format("Ten times the={} ({} to {})", what, base.*field, size.*field);
    const std::array rows{support::row{"cut_growth_time", labels, "ms"},
                          support::row{"cut_growth_memory", labels, "MiB"}};
    for (std::size_t kind = 0; kind < rows.size(); ++kind) {
      rows[kind].ours(after[kind]);
      rows[kind].beside("Before", before[kind], 10);
    }
  };
  ten_times("nodes", &cut_size::nodes);
  ten_times("edges", &cut_size::edges);
  ten_times("partitions", &cut_size::partitions);
  ten_times("chunks", &cut_size::chunks);
  ten_times("workers", &cut_size::workers);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 4) {
    const auto work = std::string_view{argv[1]} == "load" ? load_in_worker : cut_in_worker;
    return gw::run_processes<gw::transport::automatic>(std::stoi(argv[3]), [&](auto& group) { work(group, argv[2]); });
  }
  const std::int64_t divisor = argc > 1 ? std::clamp(std::stoi(argv[1]), 1, 10'000) : 1;
  for (const std::uint32_t partitions : {8, 256}) measure_loading(200'000'000 / divisor, partitions);
  measure_growth({2'000'000 / divisor, 2'000'000 / divisor, 100, 10});
  measure_command({20'000'000 / divisor, 100'000'000 / divisor});
  return 0;
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
