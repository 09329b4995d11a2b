// The scenario with which DGL tests its lookup service: every rank looks up all IDs in its own random order, and the
// ranks then gather how many nodes each partition has. Usage: graph_scenario DATASET WORLD_SIZE
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/group/allgather_sizes.hpp>
#include <gangway/launch/processes.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/transport/tcp.hpp>

#include "graph/plain_reading.hpp"

namespace gw = gangway;

namespace {

void check(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error{otherwise};
}

void run_scenario(gw::process_group& group, const std::filesystem::path& folder) {
  const auto graph = gw::read_dataset(folder);
  gw::lookup_service service{group, gw::read_assignment(graph, folder / "parts")};
  std::vector<std::uint32_t> truth;
  for (const auto& type : support::plain_partitions(graph, folder / "parts")) {
    truth.insert(truth.end(), type.begin(), type.end());
  }

  std::vector<std::int64_t> ids(truth.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::shuffle(ids, std::mt19937_64(group.rank()));
  const auto answers = service.partitions_of(ids);
  check(std::ranges::equal(answers, ids, {}, {}, [&](std::int64_t id) { return truth[id]; }), "a partition is wrong");

  // DGL gives partition p to rank p % world size.
  std::vector<std::int64_t> mine;
  for (std::uint32_t part = group.rank(); part < service.partitions(); part += group.size()) {
    mine.push_back(std::ranges::count(answers, part));
  }
  std::vector<std::int64_t> offsets{0};
  for (std::uint32_t part = 0; part < service.partitions(); ++part) {
    offsets.push_back(offsets.back() + std::ranges::count(truth, part));
  }
  check(gw::allgather_sizes(group, mine, service.partitions()) == offsets, "the counts are wrong");
  std::printf("%zu answers are right\n", answers.size());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return gw::run_processes<gw::transport::tcp>(std::stoi(argv[2]),
                                               [&](gw::process_group& group) { run_scenario(group, argv[1]); });
}
