// The jobs through the library, with items so small that there are many rounds, against the simplest way to count.
#include <fstream>
#include <string>
#include <vector>

#include <gangway/graph/cut.hpp>
#include <gangway/graph/detail/lookup_job/lookup_job.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "graph/plain_reading.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"

namespace gw = gangway;

namespace {

template <class Work>
void on_threads(int members, Work work) {
  gw::run_threads<gw::transport::inproc>(members, work);
}

/// What each member's `work` throws. The group has to be usable afterwards.
template <class Work>
std::vector<std::string> errors_of(int members, Work work) {
  std::vector<std::string> messages(members);
  on_threads(members, [&](gw::process_group& group) {
    try {
      work(group);
    } catch (const gw::error& thrown) {
      messages[group.rank()] = thrown.what();
    }
    group.barrier();
  });
  return messages;
}

}  // namespace

TEST_CASE("cut and lookup agree with plain counting, for any group and size of item") {
  const auto [members, partitions, item_bytes] = GENERATE(
      table<int, unsigned, unsigned>({{1, 5, 700}, {2, 256, 333}, {3, 257, 4096}, {5, 1, 100}, {4, 70'000, 999}}));
  const gw::cut_options options{.item_bytes = item_bytes, .lookup = {.share_on_host = members % 2 == 0}};
  CAPTURE(members, partitions, item_bytes);
  const support::scratch folder;
  const auto graph =
      gw::generate_dataset(folder.path(), {.nodes = 1001, .edges = 3000, .chunks = 2, .seed = partitions});
  gw::partition_randomly(graph, folder / "parts", {partitions});
  const auto by_type = support::plain_partitions(graph, folder / "parts");

  std::int64_t cut_edges = 0;
  std::vector<std::int64_t> edges_per_part(partitions);
  for (const auto& edges : graph.edge_types) {
    for (const auto& chunk : edges.chunks) {
      std::ifstream rows{chunk};
      for (std::size_t from = 0, to = 0; rows >> from >> to;) {
        cut_edges += by_type[edges.source].at(from) != by_type[edges.destination].at(to);
        ++edges_per_part[by_type[edges.destination][to]];
      }
    }
  }
  std::string ids;
  std::string answers;
  for (int id = 0; const auto& type : by_type) {
    for (const auto partition : type) {
      ids.insert(0, fmt::format("{}\n", id++));
      answers.insert(0, fmt::format("{}\n", partition));
    }
  }

  const auto parts = gw::read_assignment(graph, folder / "parts");
  const gw::detail::lookup_request request{
      .ids = {folder.write("ids", ids)}, .output = folder / "out", .item_bytes = item_bytes};
  std::vector<gw::cut_report> reports(members);
  on_threads(members, [&](gw::process_group& group) {
    reports[group.rank()] = gw::measure_cut(group, graph, parts, options);
    gw::detail::look_up(group, parts, request);
  });
  for (const auto& report : reports) {
    CHECK(report.cut_edges == cut_edges);
    CHECK((report.edges_per_part == edges_per_part));
  }
  CHECK((support::contents_of(folder / "out") == answers));
}

TEST_CASE("bad input on one member is the error of all, and leaves the group usable and no output") {
  const support::small_graph folder;
  folder.write("buys2", "2 9\n");
  const auto graph = gw::read_dataset(folder.path());
  const auto parts = gw::read_assignment(graph, folder / "parts");
  for (const auto& message : errors_of(3, [&](auto& group) { gw::measure_cut(group, graph, parts); })) {
    CHECK_CONTAINS(message, "buys2:1: destination item ID 9");
  }
  const gw::detail::lookup_request request{
      .ids = {folder.write("ids", "0\n1\n2\n3\n9\n")}, .output = folder / "out", .item_bytes = 2};
  for (const auto& message : errors_of(3, [&](auto& group) { gw::detail::look_up(group, parts, request); })) {
    CHECK_CONTAINS(message, "ids:5: ID 9");
  }
  CHECK_FALSE(exists(folder / "out"));
}

TEST_CASE("members whose copies of a file differ do not answer") {
  const support::small_graph folder;
  const auto parts = gw::read_assignment(gw::read_dataset(folder.path()), folder / "parts");
  const std::vector copies{folder.write("ids0", "0\n1\n"), folder.write("ids1", "0\n1\n2\n")};
  const auto look_up = [&](auto& group) { gw::detail::look_up(group, parts, {.ids = {copies[group.rank()]}}); };
  for (const auto& message : errors_of(2, look_up)) CHECK_CONTAINS(message, "the workers see different files");
}

TEST_CASE("a cut does not carry on over files that have changed") {
  const support::small_graph folder;
  const auto graph = gw::read_dataset(folder.path());
  const auto parts = gw::read_assignment(graph, folder / "parts");
  const auto resume_after_change = [&](gw::process_group& group) {
    gw::cut_state so_far;
    so_far.sync(group);
    gw::measure_cut(group, so_far, graph, parts);
    folder.write("buys2", "2 1\n\n");
    so_far.sync(group);
    gw::measure_cut(group, so_far, graph, parts);
  };
  CHECK_CONTAINS(errors_of(1, resume_after_change)[0], "edge chunks changed while the job ran");
}
