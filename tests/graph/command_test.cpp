// The graph subcommands, run as a user would.
#include <filesystem>
#include <future>
#include <string>
#include <vector>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/lookup/simd.hpp>

#include "graph/npy_bytes.hpp"
#include "graph/run_gangway.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"
#include "support/reserved_port.hpp"

using namespace support;
using gangway::detail::json_value;

namespace {

const arguments three_workers{"-np", "3"};
const std::string kernel{name_of(gangway::best_simd())};

arguments lookup_of(const small_graph& graph, std::string_view ids) {
  return on_dataset("lookup", graph.path()) + three_workers + arguments{"--ids", graph.write("ids.txt", ids)};
}

}  // namespace

TEST_CASE("cut handles an empty type, an empty chunk and a partition that lacks a type") {
  const small_graph graph;
  const arguments workers{"-n", GENERATE("1", "7"), "--transport", GENERATE(from_range(transports))};
  const auto cut = json_value::parse(output_of(on_dataset("cut", graph.path()) + workers + arguments{"--json"}), "cut");
  CHECK(cut["nodes"].integer() == 8);
  CHECK(cut["edges"].integer() == 6);
  CHECK(cut["cut_edges"].integer() == 3);
  CHECK(cut["nodes_per_part"].dump() == "[3,4,1]");
  CHECK(cut["edges_per_part"].dump() == "[2,3,1]");
  CHECK(cut["edges_per_type_and_part"].dump() == "[[1,3,0],[1,0,1]]");
  CHECK(cut["kernel"].text() == kernel);
}

TEST_CASE("cut prints a table, and nothing else where there is no terminal") {
  const small_graph graph;
  const auto result = run_gangway(on_dataset("cut", graph.path()) + three_workers);
  CHECK(result.errors.empty());
  CHECK(result.output == R"(shop: 8 nodes and 6 edges in 3 partitions

Partition  Nodes                       Edges
        0      3 ███████████████           2 █████████████▍
        1      4 ████████████████████      3 ████████████████████
        2      1 █████                     1 ██████▋

Cut edges    3 (50.00%; a random partitioning cuts about 66.7%)
Balance      nodes 1.500, edges 1.500 (largest partition over the mean)
SIMD kernel  )" + kernel + "\n");
}

TEST_CASE("cut adds halos and the volume when asked") {
  const small_graph graph;
  const auto cut = on_dataset("cut", graph.path()) + three_workers + arguments{"--halos"};
  const auto report = json_value::parse(output_of(cut + arguments{"--json"}), "cut");
  CHECK(report["halo_nodes_per_part"].dump() == "[0,2,1]");
  CHECK(report["communication_volume"].integer() == 3);
  const auto table = output_of(cut);
  CHECK_CONTAINS(table, "  Halo\n");
  CHECK_CONTAINS(table, fmt::format("Volume       3 (a random partitioning sends about {})\n",
                                    report["random_communication_volume"].integer()));
}

TEST_CASE("a partitioning can also be one file, or a stream, in the order of global IDs") {
  const small_graph graph;
  const auto workers = arguments{"--dataset", graph.path()} + three_workers;
  const auto cut = arguments{"cut"} + workers + arguments{"--parts"};
  const auto expected = output_of(cut + arguments{graph / "parts"});
  const std::string rows = "0\n1\n2\n0\n1\n1\n0\n1\n";
  CHECK(output_of(cut + arguments{graph.write("all of them", "part\r\n" + rows)}) == expected);
  CHECK(in_shell(fmt::format(R"(printf '{}' | "$@" -)", rows), cut).output == expected);
  CHECK(in_shell(fmt::format(R"(seq 2 5 | "$@" --ids - --parts <(printf '{}'))", rows), arguments{"lookup"} + workers)
            .output == "2\n0\n1\n1\n");
  CHECK_CONTAINS(output_of(cut + arguments{graph.write("g.part.5", rows)}), "in 5 partitions");
  CHECK_CONTAINS(failure_of(cut + arguments{graph.write("g.part.2", rows)}), "g.part.2:3: partition 2 is out of range");
  CHECK_CONTAINS(failure_of(cut + arguments{graph.write("long", rows + "0\n")}), "long:9: found the partitions of 4");
  CHECK_CONTAINS(failure_of(cut + arguments{graph.write("short", rows.substr(2))}),
                 "short:7: found the partitions of 2");
  CHECK(output_of(cut + arguments{graph / "parts/partition_meta.json"}) == expected);
  CHECK_CONTAINS(failure_of(cut + arguments{graph.write("pairs", "node part\n0\t1\n1\t0\n")}),
                 "pairs:2: expected one partition on the line");
  CHECK_CONTAINS(in_shell(R"(printf '0\nx\n' | "$@" -)", cut).errors, "stdin:2: partition \"x\"");
  CHECK_CONTAINS(failure_of(cut + arguments{"-", "--checkpoint", graph / "saved"}),
                 "a checkpoint needs the partitioning in files");
}

TEST_CASE("partition prints what it would write, and import reads the standard input") {
  const scratch folder;
  const auto dataset = folder / "d\xC3\xA9j\xC3\xA0 vu";
  const auto imported = in_shell(R"(printf '10 30\n30 20\n' | "$@")", {"import", "-", "--dataset", dataset});
  CHECK_CONTAINS(imported.errors, "Wrote 3 nodes and 2 edges");
  CHECK_CONTAINS(imported.errors, "node_ids.txt has their old IDs");
  const arguments partition{"partition", "--dataset", dataset, "-k", "3", "--parts"};
  output_of(partition + arguments{dataset / "parts"});
  CHECK(output_of(partition + arguments{"-"}) == contents_of(dataset / "parts/_N.txt"));
  CHECK_CONTAINS(output_of(on_dataset("cut", dataset)), "Cut edges    2 ");
}

TEST_CASE("import renumbers an array, and marks its edges undirected, only when asked") {
  const scratch folder;
  const arguments import{"import", folder.write("e.npy", npy_bytes("|i1", "False", "(1, 2)", "\x05\x09")), "--dataset",
                         folder / "set"};
  output_of(import);
  CHECK(gangway::read_dataset(folder / "set").nodes() == 10);
  CHECK_FALSE(gangway::read_dataset(folder / "set").undirected);
  output_of(import + arguments{"--renumber", "--undirected"});
  CHECK(contents_of(folder / "set/node_ids.txt") == "5\n9\n");
  CHECK(gangway::read_dataset(folder / "set").undirected);
}

TEST_CASE("metadata with a BOM, CRLF and non-ASCII names gives the same report, and invalid JSON names its line") {
  const small_graph graph;
  const auto cut = on_dataset("cut", graph.path());
  const auto expected = output_of(cut);
  std::string saved = "\xEF\xBB\xBF\r\n";
  for (const char letter : small_graph::metadata) saved += letter == '\n' ? " \r\n\r\n" : std::string(1, letter);
  graph.write("metadata.json", saved.replace(saved.find("buys2"), 5, "\xC3\xA9 2"));
  rename(graph / "buys2", graph / "\xC3\xA9 2");
  CHECK(output_of(cut) == expected);
  graph.change_metadata(R"("edges")", R"(// note)"
                                      "\n"
                                      R"("edges")");
  CHECK_CONTAINS(failure_of(cut), "metadata.json is not valid JSON at line 4");
}

TEST_CASE("lookup answers in order, to the standard output or a file") {
  const small_graph graph;
  const auto lookup = lookup_of(graph, "7\n2\n5\n0\n7\n");
  CHECK(output_of(lookup) == "1\n2\n1\n0\n1\n");
  CHECK(output_of(lookup + arguments{"--print", "type"}) == "2 2\n0 2\n2 0\n0 0\n2 2\n");
  CHECK(output_of(lookup + arguments{"--print", "shuffled", "--out", graph / "my answers"}).empty());
  CHECK(contents_of(graph / "my answers") == "6\n7\n5\n0\n6\n");
  CHECK(output_of(lookup_of(graph, "")).empty());
}

TEST_CASE("IDs come from a pipe too") {
  const small_graph graph;
  const auto lookup = on_dataset("lookup", graph.path()) + three_workers;
  CHECK(in_shell(R"(seq 2 4 | "$@" --ids -)", lookup).output == "2\n0\n1\n");
  CHECK(in_shell(R"("$@" --ids <(seq 2 4))", lookup).output == "2\n0\n1\n");
  CHECK_CONTAINS(in_shell(R"(seq 7 8 | "$@" --ids -)", lookup).errors, "stdin:2: ID 8 is out of range");
}

TEST_CASE("a bad ID is named with its line, and the output file stays as it was") {
  const auto [ids, cause] = GENERATE(table<std::string, std::string>({
      {"0\n8\n", "ids.txt:2: ID 8 is out of range: they run from 0 to 7"},
      {"0\n\n-5\n", "ids.txt:3: ID -5 is out of range"},
      {"4294967298\n", "ids.txt:1: ID 4294967298 is out of range"},
      {"1\n2 3\n", "ids.txt:2: expected one ID on the line"},
      {"NaN\n1\n", "ids.txt:1: ID \"NaN\" is not a whole number"},
      {"1\n# note\n#N/A\n2\n", "ids.txt:3: ID \"#N/A\" is not a whole number"},
      {"seven\n", "ids.txt:1: \"seven\" is not a valid ID. If that line is a header, give --header"},
  }));
  const small_graph graph;
  const auto out = graph.write("out", "old");
  CHECK_CONTAINS(failure_of(lookup_of(graph, ids) + arguments{"--out", out}), cause);
  CHECK(contents_of(out) == "old");
}

TEST_CASE("a book answers IDs on both sides of 2^31 and 2^32") {
  const scratch folder;
  const auto book = folder.write("book.json", R"({"num_parts": 3, "ntypes": {"_N": 0}, "etypes": {"_N:_E:_N": 0},
      "node_map": {"_N": [[0, 2147483648], [2147483648, 4294967296], [4294967296, 4294967297]]},
      "edge_map": {"_N:_E:_N": [[0, 1], [1, 1], [1, 2]]}})");
  const auto ids = folder.write("ids", "2147483647\n2147483648\n4294967295\n4294967296\n");
  CHECK(output_of({"lookup", "--book", book, "--ids", ids}) == "0\n1\n1\n2\n");
  CHECK(output_of({"lookup", "--book", book, "--ids", ids, "--print", "local"}) == "2147483647\n0\n2147483647\n0\n");
  CHECK(in_shell(R"("${@:1:$#-1}" <"${!#}")", {"lookup", "--book", "-", "--ids", ids, book}).output == "0\n1\n1\n2\n");
  CHECK_CONTAINS(failure_of({"lookup", "--book", book, "--ids", ids, "--edges"}), "ids:1: ID 2147483647 is out");
}

TEST_CASE("a bad file gives one message from the job, with the file and line") {
  const auto [file, content, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"parts/user.txt", "0\n1\n2\n1.5\n1\n", "user.txt:4: partition \"1.5\" is not a whole number"},
      {"parts/user.txt", "0\n1\n2\n0\n-1\n", "user.txt:5: partition -1 is out of range"},
      {"parts/user.txt", "0\n\n1\n99\n0\n1\n", "user.txt:4: partition 99 is out of range: they run from 0 to 2"},
      {"parts/user.txt", "0\n1\n2\n3\n1\n", "user.txt:4: partition 3 is out of range"},
      {"parts/user.txt", "0\n1\n2\n0\n1\n\n2\n2\n", "user.txt:7"},
      {"parts/user.txt", "0\n1\n2\n0\n", "user.txt:4"},
      {"parts/user.txt", "x\n1\n2\n0\n1\n", "user.txt:1: \"x\""},
      {"parts/ghost.txt", "0\n", "ghost.txt:1"},
      {"parts/partition_meta.json", R"({"num_parts": 0})", "partition_meta.json: num_parts should be at least 1"},
      {"buys2", "2 3\n", "buys2:1: destination item ID 3 is out of range"},
      {"follows.csv", "0,3\n5,2\n", "follows.csv:2: source user ID 5 is out of range"},
      {"buys1", "1 1\n", "declares 4 edges of user:buys:item, but the chunks hold 5"},
      {"buys2", "two 2\n", "buys2:1: source user ID \"two\" is not a whole number"},
      {"buys0", "0 0\n", "buys0 has 1 instead of 3"},
  }));
  const small_graph graph;
  graph.write(file, content);
  const arguments workers{"-n", "3", "--transport", GENERATE("inproc", "tcp")};
  CHECK_CONTAINS(failure_of(on_dataset("cut", graph.path()) + workers), cause);
}

TEST_CASE("partition files with a BOM, CRLF, titles or blank lines give the same answers") {
  const small_graph graph;
  graph.write("parts/user.txt", GENERATE("\xEF\xBB\xBF"
                                         "0\r\n1\r\n2\r\n0\r\n1",
                                         "part\n 0\n\n1 7\n2\n0\n1\n\n"));
  CHECK(output_of(lookup_of(graph, "0\n1\n2\n3\n4\n")) == "0\n1\n2\n0\n1\n");
}

TEST_CASE("errors name the file that is missing, moved or in Parquet") {
  const small_graph graph;
  const auto cut = on_dataset("cut", graph.path()) + three_workers;
  graph.change_metadata("\"buys1\"", "\"/moved/away/lost\"");
  CHECK_CONTAINS(failure_of(cut), "names /moved/away/lost, which does not exist. If the dataset was moved");
  graph.write("edges/buys1", "");
  graph.change_metadata("\"buys1\"", "\"/moved/away/edges/buys1\"");
  CHECK_CONTAINS(failure_of(cut), "The dataset was moved: remove \"/moved/away/\" from the front of its paths");
  graph.change_metadata("\"buys1\"", "\"gone\"");
  CHECK_CONTAINS(failure_of(cut), "gone: No such file");
  graph.change_metadata("\"csv\"", "\"parquet\"");
  CHECK_CONTAINS(failure_of(cut), "Parquet");
  CHECK(output_of(lookup_of(graph, "2\n")) == "2\n");
  std::filesystem::remove(graph / "parts/item.txt");
  CHECK_CONTAINS(failure_of(lookup_of(graph, "2\n")), "item.txt: No such file");
}

TEST_CASE("results that cannot be written are a failure") {
  const small_graph graph;
  for (const auto& given : {lookup_of(graph, "2\n"), on_dataset("cut", graph.path()) + three_workers}) {
    const auto result = in_shell(R"("$@" >/dev/full)", given);
    CHECK(result.status.shell_code() == 1);
    CHECK(result.errors == "gangway: cannot write the standard output: No space left on device\n");
  }
}

TEST_CASE("lookup ends quietly when its output pipe is closed") {
  const small_graph graph;
  const auto result =
      in_shell(R"("$@" --ids <(yes 2 2>&- | head -200000) | head -1)", on_dataset("lookup", graph.path()));
  CHECK(result.output == "2\n");
  CHECK(result.errors.empty());
}

TEST_CASE("examples/elastic_cut.cpp counts correctly") {
  const small_graph graph;
  const gangway::command example{GANGWAY_BIN_DIR "/example_elastic_cut", {graph.path(), graph / "parts"}};
  CHECK(gangway::detail::run_command(example, patience).output == "3 of 6 edges are cut\n");
}

TEST_CASE("lookup leaves no temporary file, and says so if it cannot make one") {
  const small_graph graph;
  const auto in_folder = [&](const std::filesystem::path& folder) {
    return gangway::detail::run_command({gangway_program, lookup_of(graph, "2\n"), {{"TMPDIR", folder}}}, patience);
  };
  CHECK_CONTAINS(in_folder(graph / "tmp").errors, "TMPDIR chooses the folder");
  create_directory(graph / "tmp");
  CHECK(in_folder(graph / "tmp").output == "2\n");
  CHECK(is_empty(graph / "tmp"));
}

TEST_CASE("processes that another launcher starts form one job, and only rank 0 prints") {
  const small_graph graph;
  const auto secret = graph / "secret";
  const auto cut = on_dataset("cut", graph.path());
  const auto launch = [&] {
    const reserved_port port;
    std::vector<std::future<gangway::command_result>> ranks;
    for (const auto* rank : {"0", "1", "2"}) {
      const gangway::command process{gangway_program,
                                     cut,
                                     {{"MASTER_ADDR", "127.0.0.1"},
                                      {"MASTER_PORT", std::to_string(port.number())},
                                      {"RANK", rank},
                                      {"WORLD_SIZE", "3"},
                                      {"GANGWAY_SECRET_FILE", secret}}};
      ranks.push_back(std::async(std::launch::async, [=] { return gangway::detail::run_command(process, patience); }));
    }
    std::string transcript;
    for (auto& rank : ranks) {
      const auto [status, output, errors] = rank.get();
      transcript += fmt::format("{}{}[{}]", output, errors, status.shell_code());
    }
    return transcript;
  };
  CHECK(launch() == output_of(cut) + "[0][0][0]");
  graph.write("parts/item.txt", "1\n0\n7\n");
  CHECK(launch() == failure_of(cut) + "[1][1][1]");
}

TEST_CASE("under gangway run, the processes form one job too") {
  const small_graph graph;
  const auto launcher = arguments{"run", "-n", "3", "--", gangway_program};
  output_of(launcher + on_dataset("lookup", graph.path()) +
            arguments{"--ids", graph.write("ids", "2\n4\n"), "--out", graph / "out"});
  CHECK(contents_of(graph / "out") == "2\n1\n");
}

TEST_CASE("wrong usage exits with 2 and prints no result") {
  const arguments cut{"cut", "--dataset", "d", "--parts", "p"};
  const arguments book{"lookup", "--book", "b", "--ids", "i"};
  for (const arguments& given :
       {arguments{}, arguments{"slice"}, arguments{"cut", "--dataset", "d"}, cut + arguments{"-n", "0"},
        cut + arguments{"--transport", "pigeon"}, arguments{"lookup", "--ids", "i"},
        arguments{"import", "g", "--dataset", "-"}, arguments{"import", "g", "--dataset", "d", "--format", "gml"},
        arguments{"lookup", "--book", "-", "--ids", "-"}, book + arguments{"--print", "shuffled"},
        book + arguments{"-n", "2"}, book + arguments{"--events", "e"},
        book + arguments{"--dataset", "d", "--parts", "p"},
        arguments{"partition", "--dataset", "d", "--parts", "p", "-k", "-1"},
        arguments{"generate", "--dataset", "", "--nodes", "1", "--edges", "1"}}) {
    CAPTURE(given);
    const auto result = run_gangway(given);
    CHECK(result.status.shell_code() == 2);
    CHECK(result.output.empty());
    CHECK_CONTAINS(result.errors, "--help");
  }
  CHECK_CONTAINS(output_of({"lookup", "--help"}), "--print");
  CHECK(output_of({"--version"}).starts_with("gangway "));
}

TEST_CASE("DGL's scenario passes in real processes") {
  const auto [chunks, partitions, world] = GENERATE(table<std::string, std::string, std::string>(
      {{"4", "4", "4"}, {"8", "4", "2"}, {"8", "4", "4"}, {"9", "6", "3"}, {"11", "11", "1"}, {"11", "4", "1"}}));
  const scratch folder;
  output_of({"generate", "--dataset", folder.path(), "--nodes", "3607", "--edges", "6240", "--chunks", chunks});
  output_of({"partition", "--dataset", folder.path(), "--parts", folder / "parts", "-k", partitions, "--seed", chunks,
             "--method", "random"});
  const auto result =
      gangway::detail::run_command({GANGWAY_BIN_DIR "/graph_scenario", {folder.path(), world}}, patience);
  INFO(result.errors);
  CHECK(result.status.success());
  std::string verdicts;
  for (int rank = 0; rank < std::stoi(world); ++rank) verdicts += "3607 answers are right\n";
  CHECK(result.output == verdicts);
}
