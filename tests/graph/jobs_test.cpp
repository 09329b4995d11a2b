// Cut and lookup through the library, against a reference count. Work items are tiny, so that there are many rounds.
#include <fstream>
#include <string>
#include <vector>

#include <gangway/discovery/fixed.hpp>
#include <gangway/graph/cut.hpp>
#include <gangway/graph/cut_job.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/lookup_file.hpp>
#include <gangway/graph/lookup_job.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/job.hpp>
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

/// The message that `work` throws on each member. The group must still be usable afterwards.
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

/// Runs a `cut_job` or a `lookup_job` on three threads, and records its `progress` events.
template <class GraphJob>
gw::job_result execute(GraphJob& graph_job, std::vector<gw::event>& progress) {
  gw::job_options options{.min_workers = 3};
  options.on_start = [&](const gw::job_endpoints& driver) { graph_job.start(driver); };
  options.on_event = [&](const gw::event& what) {
    if (what.name == "progress") progress.push_back(what);
  };
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:3"}, options};
  return job.execute([&](gw::worker& self) { graph_job.work(self); });
}

}  // namespace

TEST_CASE("cut and lookup match a reference count, for any group size and item size") {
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
  const gw::lookup_file_options request{
      .ids = folder.write("ids", ids), .output = folder / "out", .item_bytes = item_bytes};
  std::vector<gw::cut_report> reports(members);
  on_threads(members, [&](gw::process_group& group) {
    reports[group.rank()] = gw::measure_cut(group, graph, parts, options);
    gw::look_up_file(group, parts, request);
  });
  for (const auto& report : reports) {
    CHECK(report.cut_edges == cut_edges);
    CHECK((report.edges_per_part == edges_per_part));
  }
  CHECK((support::contents_of(folder / "out") == answers));
}

TEST_CASE("bad input on one member is thrown on all, leaves the group usable, and writes no output") {
  const support::small_graph folder;
  folder.write("buys2", "2 9\n");
  const auto graph = gw::read_dataset(folder.path());
  const auto parts = gw::read_assignment(graph, folder / "parts");
  for (const auto& message : errors_of(3, [&](auto& group) { gw::measure_cut(group, graph, parts); })) {
    CHECK_CONTAINS(message, "buys2:1: destination item ID 9");
  }
  const gw::lookup_file_options request{
      .ids = folder.write("ids", "0\n1\n2\n3\n9\n"), .output = folder / "out", .item_bytes = 2};
  for (const auto& message : errors_of(3, [&](auto& group) { gw::look_up_file(group, parts, request); })) {
    CHECK_CONTAINS(message, "ids:5: ID 9");
  }
  CHECK_FALSE(exists(folder / "out"));
}

TEST_CASE("a lookup fails if the members' copies of the file differ") {
  const support::small_graph folder;
  const auto parts = gw::read_assignment(gw::read_dataset(folder.path()), folder / "parts");
  const std::vector copies{folder.write("ids0", "0\n1\n"), folder.write("ids1", "0\n1\n2\n")};
  const auto look_up = [&](auto& group) { gw::look_up_file(group, parts, {.ids = copies[group.rank()]}); };
  for (const auto& message : errors_of(2, look_up)) CHECK_CONTAINS(message, "the workers see different files");
}

TEST_CASE("copies with different times are compared in every byte") {
  const support::small_graph folder;
  const auto parts = gw::read_assignment(gw::read_dataset(folder.path()), folder / "parts");
  std::string ids;
  while (ids.size() < 1 << 20) ids += "0\n";
  const std::vector copies{folder.write("ids0", ids), folder.write("ids1", ids)};
  last_write_time(copies[0], last_write_time(copies[1]) - std::chrono::hours{1});
  const auto look_up = [&](auto& group) {
    gw::look_up_file(group, parts, {.ids = copies[group.rank()], .output = folder / "out"});
  };
  gw::run_threads<gw::transport::inproc>(2, look_up);
  ids[1000] = '1';
  folder.write("ids1", ids);
  for (const auto& message : errors_of(2, look_up)) CHECK_CONTAINS(message, "has other content on rank 1");
}

TEST_CASE("a cut does not continue after its files have changed") {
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
  CHECK_CONTAINS(errors_of(1, resume_after_change)[0], "buys2 changed while the job ran");
}

TEST_CASE("members whose files differ only in content, or whose options differ, get no answer") {
  const support::small_graph folder;
  const auto graph = gw::read_dataset(folder.path());
  const std::vector lists{folder.write("list0", "0\n1\n2\n0\n1\n1\n0\n1\n"),
                          folder.write("list1", "0\n1\n2\n0\n1\n1\n0\n2\n")};
  const auto own_list = [&](auto& group) {
    gw::measure_cut(group, graph, gw::read_assignment(graph, lists[group.rank()]));
  };
  for (const auto& message : errors_of(2, own_list)) CHECK_CONTAINS(message, "list1 has other content on rank 1");
  const auto parts = gw::read_assignment(graph, lists[0]);
  const auto own_options = [&](auto& group) { gw::measure_cut(group, graph, parts, {.halos = group.rank() == 0}); };
  for (const auto& message : errors_of(2, own_options)) CHECK_CONTAINS(message, "need the same arguments");
}

TEST_CASE("measure_cut resumes only a checkpoint of its own partitioning, in files or not") {
  const support::small_graph folder;
  const auto graph = gw::read_dataset(folder.path());
  const bool in_files = GENERATE(true, false);
  const auto cut_with = [&](const std::filesystem::path& path) {
    gw::assignment parts = gw::read_assignment(graph, path);
    for (auto& type : parts.types) type.source = in_files ? type.source : "";
    return errors_of(1, [&](gw::process_group& group) {
      gw::cut_state so_far{{}, {folder / "saved", gw::duration{}}};
      so_far.sync(group);
      gw::measure_cut(group, so_far, graph, parts);
    })[0];
  };
  CHECK(cut_with(folder / "parts").empty());
  CHECK(cut_with(folder / "parts").empty());
  CHECK_CONTAINS(cut_with(folder.write("other", "0\n0\n0\n0\n0\n0\n0\n2\n")), "is of another partitioning");
}

TEST_CASE("cut_job returns JSON by default, emits progress, and resumes from its checkpoint") {
  const support::small_graph folder;
  std::vector<std::uint64_t> resumed_at;
  const gw::cut_job_options options{.checkpoints = {folder / "saved", gw::duration{}},
                                    .on_resume = [&](const gw::progress& now) { resumed_at.push_back(now.done); }};
  for (int run = 0; run < 2; ++run) {
    gw::cut_job cut{folder.path(), folder / "parts", options};
    std::vector<gw::event> progress;
    CHECK_CONTAINS(cut.finish(execute(cut, progress)), R"("edges":6,"cut_edges":3,)");
    REQUIRE_FALSE(progress.empty());
    CHECK(progress.front().text("stage") == "Loading partitions");
    CHECK(progress.back().number("done") == 4);
    CHECK(progress.back().number("total") == 4);
  }
  CHECK(resumed_at == std::vector<std::uint64_t>{4});
}

TEST_CASE("lookup_job writes its output only if the job succeeds") {
  const support::small_graph folder;
  const auto look_up = [&](std::string_view ids) {
    gw::lookup_job lookup{
        folder.path(), folder / "parts", {.ids = folder.write("ids", ids), .output = folder / "out", .item_bytes = 2}};
    std::vector<gw::event> progress;
    lookup.finish(execute(lookup, progress));
  };
  CHECK_CONTAINS(support::error_of([&] { look_up("7\n2\n5\n0\n9\n"); }).what(), "ids:5: ID 9 is out of range");
  CHECK_FALSE(exists(folder / "out"));
  look_up("7\n2\n5\n0\n4\n");
  CHECK(support::contents_of(folder / "out") == "1\n2\n1\n0\n1\n");
}
