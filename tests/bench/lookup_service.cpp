// Times the lookup service in worker processes over TCP, beside one thread that reads a byte table at the same IDs.
// Usage: bench_lookup_service [NODES [WORKERS [PARTITIONS]]]. Fails on a wrong answer or a missed target.

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/graph/partition_files.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/transport/tcp.hpp>

#include "bench/timing.hpp"
#include "lookup/range_tables.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;

namespace {

constexpr std::size_t ids_per_rank = 8'000'000;
constexpr double target_ids_a_second = 35e6;  // Ten times DGL's rate on two cores.
constexpr double mebibyte = 1 << 20;

struct workload {
  std::int64_t nodes = 20'000'000;
  int workers = 2;
  std::uint32_t partitions = 256;

  /// Scattered, yet known without a table.
  std::uint32_t partition_of(std::int64_t node) const {
    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(node) * 0x9e3779b97f4a7c15 >> 40) % partitions;
  }
};

/// A line of /proc/self/status.
double memory_mib(const std::string& field) {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != field) continue;
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

double largest_of(gw::process_group& group, double mine) {
  std::array value{mine};
  group.allreduce(value, gw::max);
  return value[0];
}

/// Rank 0 writes DGL's files, and tells the others where.
std::string write_partitioning(gw::process_group& group, const workload& work, const support::scratch& folder) {
  if (group.rank() == 0) {
    folder.write("partition_meta.json", fmt::format(R"({{"algo_name": "random", "num_parts": {}}})", work.partitions));
    std::ofstream file{folder / "_N.txt"};
    for (std::int64_t node = 0; node < work.nodes; ++node) file << work.partition_of(node) << '\n';
  }
  gw::ragged<char> paths;
  group.allgather_uneven(folder.path().native(), paths);
  return {paths[0].begin(), paths[0].end()};
}

/// IDs a second for each rank, while all ask at once.
template <class Answer, class Ask>
double rate_of(gw::process_group& group, std::span<const std::int64_t> ids, std::span<Answer> answers,
               std::size_t batch, Ask ask) {
  const double seconds = support::best_seconds_of(5, [&] {
    for (std::size_t i = 0; i < ids.size(); i += batch) ask(ids.subspan(i, batch), answers.subspan(i, batch));
  });
  return static_cast<double>(ids.size()) / largest_of(group, seconds);
}

double byte_table_rate(const workload& work, const std::vector<std::int64_t>& ids) {
  std::vector<std::uint8_t> table(work.nodes);
  for (std::int64_t node = 0; node < work.nodes; ++node)
    table[node] = static_cast<std::uint8_t>(work.partition_of(node));
  std::vector<std::uint32_t> answers(ids.size());
  const auto read = [&] { std::ranges::transform(ids, answers.begin(), [&](std::int64_t id) { return table[id]; }); };
  return static_cast<double>(ids.size()) / support::best_seconds_of(5, read);
}

void check_answers(const workload& work, const std::vector<std::int64_t>& ids,
                   const std::vector<std::uint32_t>& partitions, const std::vector<std::int64_t>& shuffled) {
  std::vector<std::int64_t> next(work.partitions + 1);
  for (std::int64_t node = 0; node < work.nodes; ++node) ++next[work.partition_of(node) + 1];
  for (std::size_t p = 1; p < next.size(); ++p) next[p] += next[p - 1];
  std::vector<std::int64_t> renumbered(work.nodes);
  for (std::int64_t node = 0; node < work.nodes; ++node) renumbered[node] = next[work.partition_of(node)]++;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (partitions[i] == work.partition_of(ids[i]) && shuffled[i] == renumbered[ids[i]]) continue;
    throw gw::error{gw::errc::job_failed, fmt::format("WRONG ANSWER for ID {}", ids[i])};
  }
}

void measure(gw::process_group& group, const workload& work) {
  const support::scratch folder;
  const std::string parts = write_partitioning(group, work, folder);
  const double memory_before = memory_mib("VmRSS:");
  const auto start = gw::clock::now();
  const gw::dataset graph{.node_types = {{.name = "_N", .count = work.nodes}}};
  gw::lookup_service service{group, gw::read_assignment(graph, parts)};
  const double load_seconds = largest_of(group, gw::detail::in_seconds(gw::clock::now() - start));
  const double resident = largest_of(group, memory_mib("VmRSS:"));
  const double growth = largest_of(group, memory_mib("VmRSS:") - memory_before);
  std::array table_bytes{static_cast<double>(service.memory_bytes())};
  group.allreduce(table_bytes, gw::sum);

  std::mt19937_64 random{static_cast<std::uint64_t>(group.rank())};
  const auto ids = support::uniform_ids(work.nodes, ids_per_rank, random);
  std::vector<std::uint32_t> partitions(ids.size());
  std::vector<std::int64_t> shuffled(ids.size());
  const auto ask_partitions = [&](auto batch, auto answers) { service.partitions_of(batch, answers); };
  const auto ask_shuffled = [&](auto batch, auto answers) { service.shuffled_ids(batch, answers); };
  const double memory_with_arrays = memory_mib("VmRSS:");
  const double rate = rate_of(group, ids, std::span{partitions}, 1'000'000, ask_partitions);
  const double buffers = largest_of(group, memory_mib("VmRSS:") - memory_with_arrays);
  const double small_rate =
      rate_of(group, std::span{ids}.first(1'000'000), std::span{partitions}, 1000, ask_partitions);
  const double shuffled_rate = rate_of(group, ids, std::span{shuffled}, 1'000'000, ask_shuffled);
  check_answers(work, ids, partitions, shuffled);
  group.barrier();
  if (group.rank() != 0) return;

  const double baseline = byte_table_rate(work, ids);
  fmt::print("{} nodes, {} partitions, {} workers over TCP, {} kernel\n", work.nodes, work.partitions, group.size(),
             name_of(service.kernel()));
  fmt::print("load from text             {:8.3f} s\n", load_seconds);
  fmt::print("tables, all ranks          {:8.1f} MiB, {:.2f} bytes a node\n", table_bytes[0] / mebibyte,
             table_bytes[0] / static_cast<double>(work.nodes));
  fmt::print("resident, a rank           {:8.1f} MiB after loading, which added {:.1f}; lookups add {:.1f}\n", resident,
             growth, buffers);
  fmt::print("byte table, one thread     {:8.1f} M IDs/s\n", baseline / 1e6);
  fmt::print("partitions, batches of 1 M {:8.1f} M IDs/s a rank, {:.2f} times the byte table's time; target {:.0f}\n",
             rate / 1e6, baseline / rate, target_ids_a_second / 1e6);
  fmt::print("partitions, batches of 1 k {:8.1f} M IDs/s a rank\n", small_rate / 1e6);
  fmt::print("shuffled, batches of 1 M   {:8.1f} M IDs/s a rank\n", shuffled_rate / 1e6);
  if (rate < target_ids_a_second) throw gw::error{gw::errc::job_failed, "MISSED the target"};
}

}  // namespace

int main(int argc, char** argv) try {
  workload work;
  if (argc > 1) work.nodes = std::max(1LL, std::stoll(argv[1]));
  if (argc > 2) work.workers = std::stoi(argv[2]);
  if (argc > 3) work.partitions = static_cast<std::uint32_t>(std::max(1, std::stoi(argv[3])));
  return gw::run_processes<gw::transport::tcp>(work.workers, [&](gw::process_group& group) { measure(group, work); });
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
