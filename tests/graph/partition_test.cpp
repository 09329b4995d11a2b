// The multilevel partitioner and the distributed graph, against counts that use none of their code.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/dispatch.hpp>
#include <gangway/graph/distributed_graph.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "graph/npy_bytes.hpp"
#include "graph/plain_reading.hpp"
#include "graph/run_gangway.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace support;

namespace {

struct edge {
  std::int64_t source, destination, weight = 1;
};

/// A graph of one node type, `n`.
struct plain_graph : scratch {
  std::int64_t nodes = 0;
  std::vector<edge> edges;
  std::map<std::string, numbers> features;  ///< Each has a whole number of values for each node.
  bool weighted = false;

  gw::dataset save() const {
    const auto array = [&](const std::string& name, const numbers& values, std::size_t rows) {
      const std::string_view bytes{reinterpret_cast<const char*>(values.data()), 8 * values.size()};
      const auto shape = fmt::format("({}, {})", rows, rows == 0 ? 1 : values.size() / rows);
      write(name + ".npy", npy_bytes("<i8", "False", shape, bytes));
      return fmt::format(R"("{0}": {{"format": {{"name": "numpy"}}, "data": ["{0}.npy"]}})", name);
    };
    std::string rows;
    numbers weights;
    for (const edge& each : edges) {
      rows += fmt::format("{},{}\n", each.source, each.destination);
      weights.push_back(each.weight);
    }
    write("edges.csv", rows);
    arguments node_data;
    for (const auto& [name, values] : features) node_data.push_back(array(name, values, nodes));
    write("metadata.json",
          fmt::format(R"({{"graph_name": "g", "node_type": ["n"], "num_nodes_per_type": [{}], "edge_type": ["n:e:n"],
                      "num_edges_per_type": [{}], "node_data": {{"n": {{{}}}}}, "edge_data": {{"n:e:n": {{{}}}}},
                      "edges": {{"n:e:n": {{"format": {{"name": "csv"}}, "data": ["edges.csv"]}}}}}})",
                      nodes, edges.size(), fmt::join(node_data, ","),
                      weighted ? array("metis_weight", weights, edges.size()) : ""));
    return gw::read_dataset(path());
  }

  void make_grid(std::int64_t width, std::int64_t height) {
    nodes = width * height;
    for (std::int64_t node = 0; node < nodes; ++node) {
      if (node % width > 0) edges.push_back({node - 1, node});
      if (node >= width) edges.push_back({node, node - width});
    }
  }

  /// With hubs, isolated nodes, small components, loops and repeats.
  void make_messy(std::int64_t size, std::mt19937_64& random) {
    nodes = size;
    const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
    for (std::int64_t left = below(4 * size); left > 0; --left) {
      const std::int64_t source = below(size - size / 8), kind = below(10);
      const std::int64_t near = std::min(size - 1, source / 6 * 6 + below(6));
      const std::int64_t destination = source > size / 2 || kind < 4 ? near : below(kind < 7 ? 3 : size / 2 + 1) % size;
      edges.push_back({source, destination, weighted ? below(kind == 0 ? INT32_MAX : 9) : 1});
    }
  }

  std::int64_t cut_weight(const std::vector<std::uint32_t>& parts) const {
    std::int64_t cut = 0;
    for (const edge& each : edges) cut += parts.at(each.source) != parts.at(each.destination) ? each.weight : 0;
    return cut;
  }
};

template <class Work>
void on_members(int members, Work work) {
  gw::run_threads<gw::transport::inproc>(members, work);
}

/// The members' results, joined.
template <class Run>
gw::partitioning collect(int members, Run run) {
  std::vector<gw::partitioning> shares(members);
  on_members(members, [&](gw::process_group& group) { shares[group.rank()] = run(group); });
  gw::partitioning whole{.report = shares.back().report};
  for (const auto& share : shares) {
    REQUIRE(share.first_id == std::ssize(whole.partitions));
    whole.partitions.insert(whole.partitions.end(), share.partitions.begin(), share.partitions.end());
  }
  return whole;
}

gw::partitioning partition(int members, const gw::dataset& graph, const gw::multilevel_options& options) {
  return collect(members, [&](gw::process_group& group) { return gw::partition_graph(group, graph, options); });
}

/// No partition holds more than the mean, rounded up, plus the slack or the heaviest node.
void check_balance(const std::vector<std::uint32_t>& parts, const numbers& loads,
                   const gw::multilevel_options& options) {
  numbers sums(options.partitions);
  for (std::size_t node = 0; node < loads.size(); ++node) sums.at(parts.at(node)) += loads[node];
  const double mean = static_cast<double>(std::reduce(loads.begin(), loads.end())) / options.partitions;
  const double extra = std::max(options.imbalance * mean, static_cast<double>(std::ranges::max(loads)));
  CHECK(static_cast<double>(std::ranges::max(sums)) <= std::ceil(mean) + extra);
}

std::string output_of_example(const std::string& name, const arguments& given) {
  const auto result = gw::detail::run_command({GANGWAY_BIN_DIR "/example_" + name, given}, patience);
  INFO(result.errors);
  REQUIRE(result.status.success());
  return result.output;
}

}  // namespace

TEST_CASE("the partitions depend on the seed, and on neither members nor threads") {
  const auto structure = GENERATE(gw::graph_structure::geometric, gw::graph_structure::communities);
  const scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {.nodes = 6000, .edges = 30'000, .structure = structure});
  const auto alone = partition(1, graph, {.partitions = 5, .threads = 1});
  for (const int members : {2, 3, 7}) {
    CAPTURE(members);
    CHECK(partition(members, graph, {.partitions = 5, .threads = members == 3 ? 3 : 1}).partitions == alone.partitions);
  }
  CHECK(partition(1, graph, {.partitions = 5, .seed = 1}).partitions != alone.partitions);
  // A random partitioning cuts 24,000.
  CHECK(alone.report.cut_edges < (structure == gw::graph_structure::geometric ? 900 : 6000));
}

TEST_CASE("a grid is cut almost as well as by straight lines, and heavy edges are spared") {
  plain_graph grid;
  grid.make_grid(64, 64);
  const auto quarters = partition(2, grid.save(), {.partitions = 4});
  CHECK(quarters.report.cut_edges == grid.cut_weight(quarters.partitions));
  CHECK(quarters.report.cut_edges <= 2 * 64 * 5 / 4);

  grid.weighted = true;
  for (edge& each : grid.edges) each.weight = each.destination == each.source + 1 ? INT32_MAX : 1;
  const auto stripes = partition(3, grid.save(), {.partitions = 4, .imbalance = 0.1});
  CHECK(stripes.report.cut_weight == grid.cut_weight(stripes.partitions));
  CHECK(stripes.report.cut_weight < INT32_MAX);
}

TEST_CASE("nodes and edges are balanced by where the cuts run, and not by scattering nodes") {
  constexpr std::int64_t width = 600, height = 50;
  plain_graph grid;
  grid.make_grid(width, height);
  for (std::int64_t node = width; node < grid.nodes; ++node) {
    if (node % width > width / 2) grid.edges.push_back({node - width - 1, node});
  }
  const auto found = partition(2, grid.save(), {.partitions = 4, .balance = {"edges"}});
  for (const auto& each : found.report.balance) CHECK(400 * each.largest <= 103 * each.total);
  // Each partition needs a strip of the sparse half and one of the dense half, which cuts 9 times the height.
  CHECK(found.report.cut_edges <= 11 * height);
}

TEST_CASE("a graph whose ghosts are exchanged in batches gets the same partitions") {
  const scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {.nodes = 530'000, .edges = 250'000});
  const bool are_same = partition(3, graph, {.partitions = 3}).partitions ==
                        partition(1, graph, {.partitions = 3, .threads = 1}).partitions;
  CHECK(are_same);
}

TEST_CASE("messy graphs are balanced in every constraint, in the same way by any group") {
  const char* const wanted = std::getenv("GANGWAY_PARTITION_RUNS");
  const int seed = GENERATE_COPY(range(0, wanted != nullptr ? std::stoi(wanted) : 16));
  std::mt19937_64 random(seed);
  plain_graph graph;
  graph.weighted = random() % 3 == 0;
  graph.make_messy(static_cast<std::int64_t>(1 + random() % (seed % 4 == 0 ? 5000 : seed % 4 == 1 ? 12 : 400)), random);
  gw::multilevel_options options{.partitions = static_cast<std::uint32_t>(2 + random() % (seed % 3 == 0 ? 70 : 7)),
                                 .imbalance = random() % 4 == 0 ? 0 : 0.03,
                                 .threads = 1};
  std::vector<numbers> loads{numbers(graph.nodes, 1)};
  if (random() % 3 == 0) {
    for (auto& weight : loads[0]) weight = static_cast<std::int64_t>(random() % (random() % 50 == 0 ? 1000 : 5));
    graph.features["metis_vertex_weights"] = loads[0];
  }
  if (random() % 2 == 0) {
    options.balance.emplace_back("n/split");
    loads.resize(4, numbers(graph.nodes));
    for (std::int64_t node = 0; node < graph.nodes; ++node) {
      const std::int64_t split = node < graph.nodes / 10 ? 0 : random() % 5 == 0 ? 1 : 2;
      graph.features["split"].push_back(split - 1);
      loads[1 + split][node] = 1;
    }
  }
  if (random() % 2 == 0) {
    options.balance.emplace_back("edges");
    loads.emplace_back(graph.nodes);
    for (const edge& each : graph.edges) ++loads.back()[each.destination];
  }
  CAPTURE(seed, graph.nodes, options.partitions, options.imbalance, options.balance);
  const auto dataset = graph.save();
  const auto found = partition(1, dataset, options);
  for (const numbers& each : loads) check_balance(found.partitions, each, options);
  CHECK(found.report.cut_weight == graph.cut_weight(found.partitions));
  CHECK(partition(2 + seed % 3, dataset, options).partitions == found.partitions);
}

TEST_CASE("each node type is balanced, and the command writes what it reports") {
  const scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {.nodes = 3000, .edges = 9000});
  const arguments command{"partition", "--dataset", folder.path(), "-k", "6", "--parts"};
  const auto summary = output_of(command + arguments{folder / "parts", "-n", "2"});
  CHECK_CONTAINS(summary,
                 fmt::format("Cut edges    {} (", fmt::group_digits(plain_cut_edges(graph, folder / "parts"))));
  CHECK_CONTAINS(summary, "institution 1.0");
  std::string list;
  for (const auto& parts : plain_partitions(graph, folder / "parts")) {
    check_balance(parts, numbers(parts.size(), 1), {.partitions = 6});
    list += fmt::format("{}\n", fmt::join(parts, "\n"));
  }
  CHECK(output_of(command + arguments{"-"}) == list);
  CHECK_CONTAINS(failure_of(command + arguments{"-", "--balance", "paper/mask"}), "cannot balance 'paper/mask'");
  CHECK(run_gangway(command + arguments{"-", "--method", "random", "--balance", "edges"}).status.shell_code() == 2);
  CHECK(run_gangway(command + arguments{"-", "--imbalance", "3"}).status.shell_code() == 2);
}

TEST_CASE("a list that is too long to print is refused before any edge is read") {
  const small_graph shop;
  shop.change_metadata("[5, 0, 3]", "[200000000, 0, 3]");
  shop.write("follows.csv", "not an edge\n");
  CHECK_CONTAINS(failure_of({"partition", "--dataset", shop.path(), "-k", "11", "--parts", "-"}),
                 "200000003 nodes, at up to 3 bytes each, may exceed the 500 MiB");
}

TEST_CASE("there may be a partition for every few nodes, or more partitions than nodes") {
  plain_graph grid;
  grid.make_grid(40, 40);
  const gw::multilevel_options options{.partitions = GENERATE(1U, 400U, 1600U, 3000U)};
  const auto parts = partition(2, grid.save(), options).partitions;
  check_balance(parts, numbers(1600, 1), options);
  CHECK(std::set(parts.begin(), parts.end()).size() == std::min(options.partitions, 1600U));
}

TEST_CASE("every partition gets a node of a rare class that has enough") {
  plain_graph grid;
  grid.make_grid(50, 50);
  grid.features["mask"].resize(2500);
  std::fill_n(grid.features["mask"].begin(), 20, 1);
  const auto parts = partition(GENERATE(1, 3), grid.save(), {.partitions = 16, .balance = {"mask"}}).partitions;
  CHECK(std::set(parts.begin(), parts.begin() + 20).size() == 16);
}

TEST_CASE("a balance that cannot be met is an error that names it") {
  // Each set of four of the seven nodes is a constraint that allows three. One of two partitions has four.
  plain_graph graph;
  graph.nodes = 7;
  for (unsigned node = 0; node < 7; ++node) {
    for (unsigned set = 0; set < 128; ++set) {
      if (std::popcount(set) == 4) graph.features["metis_vertex_weights"].push_back(set >> node & 1);
    }
  }
  const auto dataset = graph.save();
  on_members(2, [&](gw::process_group& group) {
    EXPECT_ERROR(gw::partition_graph(group, dataset, {.partitions = 2}), gw::errc::invalid_argument,
                 "a partition holds 4 of 4, and 3 are allowed");
    EXPECT_ERROR(gw::partition_graph(group, dataset, {.partitions = 2, .balance = {"metis_vertex_weights"}}),
                 gw::errc::bad_input, "has 35 values in a row");
    EXPECT_ERROR(gw::partition_graph(group, dataset, {}), gw::errc::invalid_argument, "number of partitions");
  });
}

TEST_CASE("a run that stops after every level and resumes in another group gives the same partitions") {
  const scratch folder;
  const auto graph = gw::generate_dataset(
      folder / "graph", {.nodes = 16'000, .edges = 32'000, .structure = gw::graph_structure::geometric});
  gw::multilevel_options options{.partitions = 4, .threads = 1};
  const auto right = partition(1, graph, options).partitions;
  struct stop {};
  const auto one_more_level = [&](gw::process_group& group) -> gw::partitioning {
    gw::partition_state so_far{{.folder = folder / "saved"}};
    gw::state_base& state = so_far;
    state.sync(group);
    gw::multilevel_options stopping = options;
    stopping.on_progress = [&, before = state.commits()](const gw::progress& /*now*/) {
      if (state.commits() == before) return;
      state.checkpoint();
      throw stop{};
    };
    try {
      return gw::partition_graph(group, so_far, graph, stopping);
    } catch (const stop&) {
      return {};
    }
  };
  std::vector<std::uint32_t> found;
  int runs = 0;
  for (; found.empty() && runs < 20; ++runs) found = collect(1 + runs % 3, one_more_level).partitions;
  CHECK(runs >= 5);
  CHECK(found == right);

  options.seed = 1;
  on_members(
      1, [&](gw::process_group& group) { EXPECT_ERROR(one_more_level(group), gw::errc::mismatch, "seed 0, and not"); });
}

TEST_CASE("a distributed graph has each node's neighbors in order, and moves values both ways") {
  std::mt19937_64 random{5};
  plain_graph plain;
  plain.weighted = true;
  plain.make_messy(500, random);
  const auto dataset = plain.save();
  using enum gw::edge_direction;
  const auto direction = GENERATE(incoming, outgoing, both);
  std::vector<std::multiset<std::pair<std::int64_t, std::int64_t>>> rows(plain.nodes);
  numbers references(plain.nodes);
  for (const auto& [source, destination, weight] : plain.edges) {
    if (direction != outgoing) rows[destination].emplace(source, weight);
    if (direction == outgoing || (direction == both && source != destination))
      rows[source].emplace(destination, weight);
  }
  for (const auto& row : rows) {
    for (const auto& arc : row) ++references[arc.first];
  }
  on_members(GENERATE(1, 3), [&](gw::process_group& group) {
    const gw::distributed_graph graph{group, dataset, direction};
    numbers counts(graph.local_nodes());
    for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
      EXPECT(graph.owner_of(graph.id_of(node)) == group.rank());
      EXPECT(graph.neighbors(node).size() == rows[graph.id_of(node)].size());
      std::size_t at = 0;
      for (const auto& [id, weight] : rows[graph.id_of(node)]) {
        EXPECT(graph.find(id) == graph.neighbors(node)[at] && graph.weights(node)[at] == weight);
        ++counts[graph.neighbors(node)[at++]];
      }
    }
    graph.reduce_to_owners(counts, std::plus{});
    graph.exchange(counts);
    for (std::uint32_t node = 0; node < graph.local_nodes(); ++node)
      EXPECT(counts[node] == references[graph.id_of(node)]);

    gw::state<int> step;
    gw::node_state<std::int64_t> saved{{.shards = 7}};
    step.attach(saved);
    step.sync(group);
    EXPECT(graph.restore(saved, -1) == numbers(graph.local_nodes(), -1));
    graph.save(counts, saved);
    step.commit();
    EXPECT(graph.restore(saved) == counts);
    counts.push_back(0);
    EXPECT_ERROR(graph.exchange(counts), gw::errc::invalid_argument, "local_nodes()");
    EXPECT_ERROR(graph.find(500), gw::errc::out_of_range, "no node 500");
  });
}

TEST_CASE("a distributed graph loads dispatched partitions") {
  const small_graph shop;
  const auto dataset = gw::read_dataset(shop.path());
  const auto parts = gw::read_assignment(dataset, shop / "parts");
  // By shuffled ID, the nodes are: users 0 and 3 and item 1; users 1 and 4 and items 0 and 2; user 2.
  const std::vector<numbers> sources{{}, {0}, {0}, {}, {}, {0}, {4, 7}, {3}};
  on_members(1, [&](gw::process_group& group) {
    gw::dispatch_graph(group, dataset, parts, shop / "out", {.format = gw::dispatch_format::npy});
  });
  on_members(GENERATE(2, 4), [&](gw::process_group& group) {
    const auto graph = gw::distributed_graph::from_partitions(group, shop / "out");
    EXPECT(graph.total_nodes() == 8);
    EXPECT(group.size() != 2 || (graph.owner_of(6) == 0 && graph.owner_of(7) == 1));
    for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
      numbers found;
      for (const auto source : graph.neighbors(node)) found.push_back(graph.id_of(source));
      EXPECT(found == sources[graph.id_of(node)]);
    }
  });
}

TEST_CASE("a dispatched undirected edge counts once at each end, whatever the direction") {
  const small_graph shop;
  shop.change_metadata(R"("graph_name")", R"("undirected": true, "graph_name")");
  shop.write("follows.csv", "0,3\n1,1\n");
  const auto dataset = gw::read_dataset(shop.path());
  const auto parts = gw::read_assignment(dataset, shop / "parts");
  on_members(1, [&](gw::process_group& group) {
    gw::dispatch_graph(group, dataset, parts, shop / "out", {.format = gw::dispatch_format::npy});
  });
  const std::vector<numbers> neighbors{{1, 2, 5}, {0}, {0}, {3}, {6}, {0}, {4, 7}, {6}};
  const auto check = [&](gw::process_group& group, gw::edge_direction direction) {
    const auto graph = gw::distributed_graph::from_partitions(group, shop / "out", direction);
    for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
      numbers found;
      for (const auto other : graph.neighbors(node)) found.push_back(graph.id_of(other));
      EXPECT(found == neighbors[graph.id_of(node)]);
    }
  };
  using enum gw::edge_direction;
  on_members(2, [&](gw::process_group& group) {
    for (const auto direction : {incoming, outgoing, both}) check(group, direction);
  });

  std::string older = gw::detail::read_file(shop / "out/metadata.json");
  shop.write("out/metadata.json", older.replace(older.find("undirected"), 2, "no"));
  on_members(2, [&](gw::process_group& group) {
    check(group, incoming);
    EXPECT_ERROR(check(group, both), gw::errc::bad_input, "does not say whether the graph is undirected");
  });
}

TEST_CASE("the examples find the distances and the PageRank that plain loops find") {
  plain_graph grid;
  grid.make_grid(6, 6);
  grid.save();
  // Edges lead right and up, so the search from the lower left corner goes by diagonals.
  CHECK(output_of_example("breadth_first_search", {grid.path(), "30"}) ==
        "Nodes at each distance: 1 2 3 4 5 6 5 4 3 2 1\n");

  std::vector<double> ranks(36, 1.0 / 36), degrees(36);
  for (const edge& each : grid.edges) ++degrees[each.source];
  for (int round = 0; round < 30; ++round) {
    std::vector<double> next(36, (0.15 + 0.85 * ranks[5]) / 36);  // Only the upper right corner has no edge out.
    for (const edge& each : grid.edges) next[each.destination] += 0.85 * ranks[each.source] / degrees[each.source];
    ranks = next;
  }
  std::istringstream lines{output_of_example("page_rank", {grid.path()})};
  for (int node = 0; node < 36; ++node) {
    int id = -1;
    double rank = 0;
    lines >> id >> rank;
    CHECK(id == node);
    CHECK(std::abs(rank - ranks[node]) < 1e-6);
  }
}

TEST_CASE("a graph with structure has the sizes that were asked for, and replaces another generated graph") {
  const scratch folder;
  using enum gw::graph_structure;
  for (const auto structure : {geometric, communities, uniform}) {
    for (const auto& [nodes, edges] : {std::pair{1, 3}, {2, 50}, {1000, 17}, {1001, 7003}}) {
      const auto graph = gw::generate_dataset(folder.path(), {.nodes = nodes, .edges = edges, .structure = structure});
      CHECK(std::pair<int, int>(graph.nodes(), graph.edges()) == std::pair{nodes, edges});
      on_members(1,
                 [&](gw::process_group& group) { gw::distributed_graph{group, graph}; });  // It checks IDs and counts.
    }
  }
}
