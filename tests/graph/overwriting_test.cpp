// A command replaces what an earlier run of it wrote, but never the user's own files.
#include <filesystem>
#include <string>

#include "graph/run_gangway.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"

using namespace support;

TEST_CASE("an import replaces only the files that the previous import wrote") {
  const scratch folder;
  const auto import_of = [&](const std::filesystem::path& file) {
    return arguments{"import", file, "--dataset", folder.path()};
  };
  const auto weighted = import_of(folder.write("g.graph", "2 1 111\n1 1 2 5\n1 1 1 5\n"));
  const auto listed = import_of(folder.write("list", "10 20\n"));
  for (const auto& given : {listed, weighted, listed, listed + arguments{"--nodes", "21"}}) output_of(given);

  for (const char* name : {"node_ids.txt", "edge_weights-0.npy"}) {
    REQUIRE_FALSE(exists(folder / name));
    const auto own = folder.write(name, "5,6,0.5\n");
    CHECK_CONTAINS(
        failure_of(import_of(own) + arguments{"--format", "edgelist", "--src", "1", "--dst", "2", "--weight", "2"}),
        fmt::format("{} is not from an import", name));
    CHECK(contents_of(own) == "5,6,0.5\n");
    remove(own);
  }
}

TEST_CASE("partition does not replace an unrelated file that has the name of a partition file") {
  const small_graph graph;
  const auto names = graph.write("item.txt", "tea\nmilk\nbread\n");
  CHECK_CONTAINS(failure_of({"partition", "--dataset", graph.path(), "--parts", graph.path(), "-k", "2"}),
                 "item.txt has no partition_meta.json beside it");
  CHECK(contents_of(names) == "tea\nmilk\nbread\n");
}

TEST_CASE("no output of lookup replaces one of its inputs") {
  const small_graph graph;
  const auto lookup = on_dataset("lookup", graph.path()) + arguments{"--ids", graph.write("ids", "2\n")};
  const auto [flag, cause] = GENERATE(table<std::string, std::string>({
      {"--out", "is an input too"},
      {"--events", "holds something other than events"},
      {"--trace", "holds something other than a trace"},
  }));
  for (const char* name : {"ids", "parts/../metadata.json"}) {
    const std::string before = contents_of(graph / name);
    CHECK_CONTAINS(run_gangway(lookup + arguments{flag, graph / name}).errors, cause);
    CHECK(contents_of(graph / name) == before);
  }
  const auto to_its_own = lookup + arguments{flag, graph.write("output", "")};
  output_of(to_its_own);
  output_of(to_its_own);
  CHECK_FALSE(is_empty(graph / "output"));
}

TEST_CASE("output to a name such as /dev/stdout appends to the file that it is redirected to") {
  const small_graph graph;
  const auto lookup = on_dataset("lookup", graph.path()) + arguments{"--ids", graph.write("ids", "2\n")};
  const auto log_with = [&](const arguments& flags) {
    in_shell(fmt::format(R"({{ echo before; "$@"; echo after; }} >'{}' 2>&1 7>&1)", (graph / "log").string()),
             lookup + flags);
    return contents_of(graph / "log");
  };
  const std::string name = GENERATE("/dev/stdout", "/dev/stderr", "/dev/fd/7", "/proc/self/fd/7");
  CHECK(log_with({"--out", name}) == "before\n2\nafter\n");
  const std::string with_events = log_with({"--events", name});
  CHECK(with_events.starts_with("before\n{\"time\":"));
  CHECK(with_events.ends_with("}\n2\nafter\n"));
}
