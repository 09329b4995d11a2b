// The comparisons of recorded_test.cpp on a graph that is small enough to work out on paper, so that they always run.
//
//     type         author   paper     venue
//     typed ID     0 1 2    0 1 2 3   0 1
//     global ID    0 1 2    3 4 5 6   7 8
//     partition    2 0 1    1 1 0 2   0 2
//     shuffled ID  6 0 3    4 5 1 7   2 8
#include <string>

#include <gangway/core/detail/json/reader.hpp>

#include "graph/npy_bytes.hpp"
#include "graph/run_gangway.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace support;
using namespace std::string_view_literals;

TEST_CASE("a chunked graph gives the worked answers, with 1 to 5 workers and on each transport") {
  const scratch folder;
  folder.write("metadata.json", R"({
    "node_type": ["author", "paper", "venue"], "num_nodes_per_chunk": [[2, 1], [2, 2], [1, 1]],
    "edge_type": ["author:writes:paper", "paper:in:venue"], "num_edges_per_chunk": [[2, 3], [4]],
    "edges": {"author:writes:paper": {"format": {"name": "csv"}, "data": ["writes0.csv", "writes1.csv"]},
              "paper:in:venue": {"format": {"name": "numpy"}, "data": ["in.npy"]}}})");
  folder.write("writes0.csv", "0,0\n0,3\n");
  folder.write("writes1.csv", "1,2\n2,0\n2,1\n");
  folder.write("in.npy", npy_bytes("|i1", "False", "(4, 2)", "\0\0\1\1\2\0\3\0"sv));
  folder.write("parts/partition_meta.json", R"({"num_parts": 3})");
  folder.write("parts/author.txt", "2\n0\n1\n");
  folder.write("parts/paper.txt", "1\n1\n0\n2\n");
  folder.write("parts/venue.txt", "0\n2\n");

  const int count = GENERATE(range(1, 6));
  const arguments workers{"-n", std::to_string(count), "--transport", transports.at(count % transports.size())};
  CAPTURE(workers);
  const auto lookup = on_dataset("lookup", folder.path()) + workers +
                      arguments{"--ids", folder.write("ids", "8\n0\n4\n5\n1\n7\n3\n6\n2\n4\n")};
  CHECK(output_of(lookup) == "2\n2\n1\n0\n0\n0\n1\n2\n1\n1\n");
  CHECK(output_of(lookup + arguments{"--print", "type"}) == "2 1\n0 0\n1 1\n1 2\n0 1\n2 0\n1 0\n1 3\n0 2\n1 1\n");
  CHECK(output_of(lookup + arguments{"--print", "shuffled"}) == "8\n6\n5\n1\n0\n2\n4\n7\n3\n5\n");

  const auto cut = gangway::detail::json_value::parse(
      output_of(on_dataset("cut", folder.path()) + workers + arguments{"--json"}), "cut");
  CHECK(cut["edges_per_type_and_part"].dump() == "[[1,3,1],[3,0,1]]");
  CHECK(cut["edges_per_part"].dump() == "[4,3,2]");
  CHECK(cut["nodes_per_part"].dump() == "[3,3,3]");
  CHECK(cut["cut_edges"].integer() == 4);  // Author 0 to paper 0, and papers 0, 1 and 3 to their venues.
}

TEST_CASE("its partition book gives the worked answers for nodes and edges") {
  const scratch folder;
  const auto book = folder.write("book.json", R"({"num_parts": 3,
    "ntypes": {"author": 0, "paper": 1, "venue": 2}, "etypes": {"author:writes:paper": 0, "paper:in:venue": 1},
    "node_map": {"author": [[0, 1], [3, 4], [6, 7]], "paper": [[1, 2], [4, 6], [7, 8]],
                 "venue": [[2, 3], [6, 6], [8, 9]]},
    "edge_map": {"author:writes:paper": [[0, 1], [4, 7], [7, 8]], "paper:in:venue": [[1, 4], [7, 7], [8, 9]]}})");
  const arguments nodes{"lookup", "--book", book, "--ids", folder.write("ids", "0\n1\n2\n3\n4\n5\n6\n7\n8\n")};
  CHECK(output_of(nodes) == "0\n0\n0\n1\n1\n1\n2\n2\n2\n");
  CHECK(output_of(nodes + arguments{"--print", "type"}) == "0 0\n1 0\n2 0\n0 1\n1 1\n1 2\n0 2\n1 3\n2 1\n");
  CHECK(output_of(nodes + arguments{"--print", "local"}) == "0\n1\n2\n0\n1\n2\n0\n1\n2\n");

  const auto edges = nodes + arguments{"--edges"};
  CHECK(output_of(edges) == "0\n0\n0\n0\n1\n1\n1\n2\n2\n");
  CHECK(output_of(edges + arguments{"--print", "type"}) == "0 0\n1 0\n1 1\n1 2\n0 1\n0 2\n0 3\n0 4\n1 3\n");
  CHECK(output_of(edges + arguments{"--print", "local"}) == "0\n1\n2\n3\n0\n1\n2\n0\n1\n");
}
