// Dispatch through the library, read back through `graph_partition`. Tiny budgets make every table spill.
#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include <gangway/graph/detail/dispatch/dispatch_worker.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>
#include <gangway/graph/dispatch.hpp>
#include <gangway/graph/edge_reader.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/graph_partition.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "graph/npy_bytes.hpp"
#include "graph/plain_reading.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"

namespace gw = gangway;

namespace {

/// The row in the dataset, the source and the destination of each edge of one type.
using edge_rows = std::vector<std::array<std::int64_t, 3>>;

edge_rows stored_edges_of(const gw::dataset::edge_type& type) {
  edge_rows edges;
  for (const auto& chunk : type.chunks) {
    std::ifstream lines{chunk};
    for (std::int64_t from = 0, to = 0; lines >> from >> to;) edges.push_back({std::ssize(edges), from, to});
  }
  return edges;
}

/// A feature of 3 values in each row, which count up from 0.
gw::dataset::feature counting_feature(const support::scratch& folder, const std::string& file, std::int64_t rows) {
  std::vector<std::int32_t> values(3 * rows);
  std::iota(values.begin(), values.end(), 0);
  const std::string_view bytes{reinterpret_cast<const char*>(values.data()), 4 * values.size()};
  return {.name = "count",
          .chunks = {folder.write(file, support::npy_bytes("<i4", "False", fmt::format("({}, 3)", rows), bytes))}};
}

bool counts_up(const gw::graph_partition::rows& rows) {
  const auto values = rows.feature("count").values<std::int32_t>();
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] != 3 * rows.ids[at / 3] + static_cast<std::int64_t>(at % 3)) return false;
  }
  return values.size() == 3 * rows.ids.size();
}

gw::dataset graph_with_features(const support::scratch& folder, std::int64_t nodes, std::int64_t edges) {
  auto graph = gw::generate_dataset(folder / "graph", {.nodes = nodes, .edges = edges, .chunks = 2});
  for (auto& type : graph.node_types) type.features.push_back(counting_feature(folder, type.name, type.count));
  for (auto& type : graph.edge_types) type.features.push_back(counting_feature(folder, type.name, type.count));
  return graph;
}

/// Returns the error, if any.
std::string dispatch_on(int members, const gw::dataset& graph, const gw::assignment& parts,
                        const std::filesystem::path& out, const gw::dispatch_options& options) {
  std::string message;
  gw::run_threads<gw::transport::inproc>(members, [&](gw::process_group& group) {
    try {
      gw::dispatch_graph(group, graph, parts, out, options);
    } catch (const gw::error& thrown) {
      if (group.rank() == 0) message = thrown.what();
    }
    group.barrier();
  });
  return message;
}

std::map<std::string, std::string> contents_under(const std::filesystem::path& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = support::contents_of(entry);
  }
  return files;
}

/// The sorted edges of each type in all partitions, in the dataset's IDs. It checks nodes and features on the way.
std::map<std::string, edge_rows> read_back(const std::filesystem::path& out, const gw::assignment& parts,
                                           const std::vector<std::vector<std::uint32_t>>& owners) {
  std::vector<gw::graph_partition> all;
  std::vector<std::int64_t> original;  // By shuffled ID.
  bool right = true;
  for (std::uint32_t partition = 0; partition < parts.partitions; ++partition) {
    for (std::size_t type = 0; const auto& nodes : all.emplace_back(out, partition).node_types()) {
      right &= nodes.first_id == std::ssize(original) && counts_up(nodes) && std::ranges::is_sorted(nodes.ids);
      right &= std::ranges::count(owners[type], partition) == std::ssize(nodes.ids);
      for (const auto id : nodes.ids) right &= owners[type].at(original.emplace_back(id)) == partition;
      ++type;
    }
  }
  std::map<std::string, edge_rows> found;
  for (const gw::graph_partition& part : all) {
    for (const auto& edges : part.edge_types()) {
      const auto& sources = part.node_types()[edges.source];
      const auto& destinations = part.node_types()[edges.destination];
      right &= counts_up(edges);
      for (std::size_t node = 0; node < destinations.ids.size(); ++node) {
        for (auto entry = edges.indptr[node]; entry < edges.indptr[node + 1]; ++entry) {
          const std::int64_t local = edges.indices[entry], owned = std::ssize(sources.ids);
          const auto source = original.at(local < owned ? sources.first_id + local : sources.halo[local - owned]);
          found[edges.name].push_back({edges.ids[edges.edge_rows[entry]], source, destinations.ids[node]});
        }
      }
    }
  }
  CHECK(right);
  for (auto& [name, edges] : found) std::ranges::sort(edges);
  return found;
}

}  // namespace

TEST_CASE("a dispatch holds every edge and feature, and its bytes depend on neither the group nor the budget") {
  const auto [nodes, edges, partitions, undirected] = GENERATE(table<int, int, unsigned, bool>(
      {{20'001, 3000, 3, false}, {40, 4000, 2, true}, {9, 30, 5, true}, {700, 2000, 1, false}}));
  CAPTURE(nodes, edges, partitions, undirected);
  const support::scratch folder;
  auto graph = graph_with_features(folder, nodes, edges);
  graph.undirected = undirected;
  if (undirected) graph.edge_types.erase(graph.edge_types.begin() + 2);  // Its name is that of a reverse.
  gw::partition_randomly(graph, folder / "parts", {partitions});
  const auto parts = gw::read_assignment(graph, folder / "parts");

  for (const auto format : {gw::dispatch_format::dgl, gw::dispatch_format::npy}) {
    REQUIRE(dispatch_on(1, graph, parts, folder / "out", {format}) == "");
    const auto whole = contents_under(folder / "out");
    REQUIRE(dispatch_on(2, graph, parts, folder / "out", {format, gw::min_dispatch_memory, 30'000}) == "");
    CHECK((contents_under(folder / "out") == whole));
    REQUIRE(dispatch_on(5, graph, parts, folder / "out", {format, 64 << 10, 1500}) == "");
    CHECK((contents_under(folder / "out") == whole));
  }

  std::map<std::string, edge_rows> expected;
  for (const auto& type : graph.edge_types) {
    const auto &from = graph.node_types[type.source].name, &to = graph.node_types[type.destination].name;
    const auto relation = type.name.substr(from.size() + 1, type.name.rfind(':') - from.size() - 1);
    for (const auto& [row, source, destination] : stored_edges_of(type)) {
      expected[type.name].push_back({row, source, destination});
      if (!undirected || (from == to && source == destination)) continue;
      expected[from == to ? type.name : fmt::format("{}:rev_{}:{}", to, relation, from)].push_back(
          {row, destination, source});
    }
  }
  for (auto& [name, rows] : expected) std::ranges::sort(rows);
  CHECK((read_back(folder / "out", parts, support::plain_partitions(graph, folder / "parts")) == expected));
}

TEST_CASE("a dispatch of bad input names the cause on every member, and writes nothing") {
  const support::small_graph folder;
  auto graph = gw::read_dataset(folder.path());
  const auto error = [&](gw::dispatch_format format = gw::dispatch_format::dgl) {
    const std::string message =
        dispatch_on(2, graph, gw::read_assignment(graph, folder / "parts"), folder / "out", {format});
    CHECK(exists(folder / "out") == message.empty());
    return message;
  };
  SECTION("too few partition numbers") {
    folder.write("parts/user.txt", "0\n1\n2\n0\n");
    CHECK_CONTAINS(error(), "found the partitions of 4 nodes, but the graph has 5");
  }
  SECTION("too many edges") {
    folder.write("buys2", "2 2\n1 1\n");
    CHECK_CONTAINS(error(), "buys2 has 2 instead of 1");
  }
  SECTION("a short feature") {
    graph.node_types[0].features.push_back(counting_feature(folder, "count.npy", 4));
    CHECK_CONTAINS(error(), "the feature count needs 5 rows");
  }
  SECTION("a type that DGL lacks") {
    const auto file = folder.write("wide.npy", support::npy_bytes("<u2", "False", "(3,)", "aabbcc"));
    graph.node_types[2].features.push_back({.name = "wide", .chunks = {file}});
    CHECK_CONTAINS(error(), "the feature wide of item is uint16");
    CHECK(error(gw::dispatch_format::npy) == "");
  }
}

TEST_CASE("a partition is opened only if its files are what its config says") {
  const support::scratch folder;
  const auto graph = graph_with_features(folder, 50, 100);
  gw::partition_randomly(graph, folder / "parts", {2});
  const auto out = folder / "out";
  const auto parts = gw::read_assignment(graph, folder / "parts");
  const auto error = [&](std::uint32_t partition) -> std::string {
    return support::error_of([&] { return gw::graph_partition{out, partition}; }).what();
  };
  dispatch_on(1, graph, parts, out, {gw::dispatch_format::npy});
  const gw::graph_partition kept{out, 0};
  const auto& authors = kept.node_types()[0];
  CHECK_CONTAINS(support::error_of([&] { authors.feature("count").values<float>(); }).what(), "count is int32");
  CHECK_CONTAINS(error(2), "has 2 partitions");
  copy_file(out / "part1/nodes-1/ids.npy", out / "part1/nodes-0/ids.npy",
            std::filesystem::copy_options::overwrite_existing);
  CHECK_CONTAINS(error(1), "the config gives it 10 rows");
  std::string config = support::contents_of(out / "metadata.json");
  folder.write("out/metadata.json", config.replace(config.find(R"("version":1)"), 11, R"("version":2)"));
  CHECK_CONTAINS(error(0), "has version 2 of the npy format");
  dispatch_on(1, graph, parts, out, {gw::dispatch_format::dgl});
  CHECK_CONTAINS(error(0), "is not in the npy format");
  CHECK(counts_up(authors));
}

TEST_CASE("the members' shares of the edges are even, and make up the dataset in order") {
  const int members = GENERATE(1, 3, 7);
  const support::scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {.nodes = 500, .edges = 7000, .chunks = 3});
  std::vector<std::vector<edge_rows>> shares(members, std::vector<edge_rows>(graph.edge_types.size()));
  gw::run_threads<gw::transport::inproc>(members, [&](gw::process_group& group) {
    auto& share = shares[group.rank()];
    const auto first_edges = gw::read_edges(group, graph, [&](const gw::edge_batch& batch) {
      for (std::size_t at = 0; at < batch.sources.size(); ++at) {
        share[batch.type].push_back({std::ssize(share[batch.type]), batch.sources[at], batch.destinations[at]});
      }
    });
    for (std::size_t type = 0; type < share.size(); ++type) {
      for (auto& edge : share[type]) edge[0] += first_edges[type];
    }
  });
  std::vector<edge_rows> joined(graph.edge_types.size());
  for (const auto& share : shares) {
    std::size_t edges = 0;
    for (std::size_t type = 0; type < share.size(); ++type) {
      joined[type].insert(joined[type].end(), share[type].begin(), share[type].end());
      edges += share[type].size();
    }
    CHECK(edges * members > 5600);
  }
  for (std::size_t type = 0; type < joined.size(); ++type)
    CHECK((joined[type] == stored_edges_of(graph.edge_types[type])));
}

TEST_CASE("a worker that thaws removes no attempt that was begun while it was frozen") {
  const support::scratch folder;
  const auto graph = graph_with_features(folder, 40, 100);
  gw::partition_randomly(graph, folder / "parts", {2});
  const auto parts = gw::read_assignment(graph, folder / "parts");
  const auto out = folder / "out", work = gw::detail::work_folder_of(out);
  create_directories(work / "earlier");
  const gw::detail::dispatch_run run{.folder = out, .earlier_attempts = gw::detail::list_attempts(out)};
  create_directories(work / "later");
  gw::run_threads<gw::transport::inproc>(1, [&](gw::process_group& group) {
    gw::detail::dispatch_state state;
    gw::detail::continue_dispatch(group, graph, parts, run, state);
  });
  CHECK(!exists(work / "earlier"));
  CHECK(exists(work / "later"));
}
