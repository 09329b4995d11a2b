// Parsing and `gangway cut`, beside `wc -l` on the same cached files. Usage: bench_graph_files [NODES EDGES]
#include <cstdint>
#include <string>
#include <vector>

#include <gangway/core/run_command.hpp>
#include <gangway/graph/detail/edge_chunks.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/random_partition.hpp>

#include "bench/timing.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;

namespace {

constexpr int runs = 3;

double seconds_of_command(const gw::command& command) {
  return support::best_seconds_of(runs, [&] {
    const auto result = gw::run_command(command, std::chrono::minutes{10});
    if (!result.status.success()) gw::detail::fail(gw::errc::job_failed, "{}: {}", command.program, result.errors);
  });
}

void report(std::string_view work, double seconds, std::int64_t rows, const std::vector<std::string>& files) {
  gw::command count_lines{"wc", files};
  count_lines.arguments.insert(count_lines.arguments.begin(), "-l");
  const double baseline = seconds_of_command(count_lines);
  fmt::print("{:<42} {:7.3f} s {:7.1f} M rows/s   wc -l {:6.3f} s   ratio {:5.1f}\n", work, seconds,
             static_cast<double>(rows) / seconds / 1e6, baseline, seconds / baseline);
}

/// `parse` passes rows to the function that it is given.
template <class Parse>
void report_parsing(std::string_view work, std::int64_t rows, const std::vector<std::string>& files, Parse parse) {
  const double seconds = support::best_seconds_of(runs, [&] {
    std::int64_t seen = 0;
    parse([&](auto first, auto...) { seen += std::ssize(first); });
    if (seen != rows) gw::detail::fail(gw::errc::job_failed, "{}: {} rows instead of {}", work, seen, rows);
  });
  report(work, seconds, rows, files);
}

void measure(std::int64_t nodes, std::int64_t edge_count) {
  const support::scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {nodes, edge_count});
  std::vector<std::string> files;
  files.reserve(graph.node_types.size());
  for (const auto& type : graph.node_types) files.push_back(gw::detail::partition_file_in(folder / "parts", type));
  for (const std::uint32_t partitions : {256, 8}) {
    gw::partition_randomly(graph, folder / "parts", {partitions});
    report_parsing(fmt::format("parse {} partitions' files, 1 thread", partitions), graph.nodes(), files,
                   [&](auto take) {
                     for (const auto& file : files)
                       gw::detail::open_partition_file(file, partitions).read<std::uint8_t>({}, take);
                   });
  }

  std::vector<std::string> chunks;
  for (const auto& edges : graph.edge_types) chunks.insert(chunks.end(), edges.chunks.begin(), edges.chunks.end());
  report_parsing("parse csv edges, 1 thread", graph.edges(), chunks, [&](auto take) {
    for (const auto& edges : graph.edge_types) {
      for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk)
        gw::detail::read_edge_chunk(graph, edges, chunk, {}, take);
    }
  });

  files.insert(files.end(), chunks.begin(), chunks.end());
  for (const char* transport : {"tcp", "shm"}) {
    const gw::command cut{
        GANGWAY_BIN_DIR "/gangway",
        {"cut", "--dataset", folder.path(), "--parts", folder / "parts", "-n", "2", "--transport", transport}};
    report(fmt::format("gangway cut, 2 workers, {}", transport), seconds_of_command(cut), graph.edges(), files);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    measure(argc > 2 ? std::stoll(argv[1]) : 20'000'000, argc > 2 ? std::stoll(argv[2]) : 100'000'000);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
  return 0;
}
