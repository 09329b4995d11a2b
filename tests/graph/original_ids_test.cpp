// `lookup` with the user's own IDs, in a dataset and in a partition book.

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/graph/detail/formats/dgl_magic.hpp>

#include "graph/run_gangway.hpp"
#include "support/scratch.hpp"

namespace {

using namespace support;

/// An imported edge list of three nodes, which are in the partitions 0, 0 and 1 by the dataset's IDs.
struct renumbered_graph : scratch {
  explicit renumbered_graph(const std::string& edges) {
    output_of({"import", write("edges.csv", "src,dst\n" + edges), "--dataset", *this / "graph"});
    write("parts.txt", "0\n0\n1\n");
  }

  arguments lookup(const std::string& ids, const arguments& more) const {
    return arguments{"lookup", "--dataset", *this / "graph", "--parts",        *this / "parts.txt",
                     "-n",     "2",         "--ids",         write("ids", ids)} +
           more;
  }
};

std::string tensor_file(const std::map<std::string, numbers>& tensors) {
  gangway::detail::wire_writer out;
  const auto put_word = [&](std::uint64_t word) { out.put(word); };
  for (const std::uint64_t word : {gangway::detail::dgl_tensor_file_magic, tensors.size(), tensors.size()})
    put_word(word);
  for (const auto& [name, ids] : tensors) {
    put_word(name.size());
    for (const char each : name) out.put(each);
    for (const std::uint64_t word :
         {gangway::detail::dgl_array_magic, 0UL, 1UL, 0x0001'4000'0000'0001UL, ids.size(), 8 * ids.size()})
      put_word(word);
    for (const std::int64_t id : ids) put_word(id);
  }
  return std::string{out.bytes()};
}

/// Two partitions of two types, each in an order of its own, as DGL's pipeline leaves them.
struct scrambled_book : scratch {
  scrambled_book() {
    write("book.json", R"({"num_parts": 2, "ntypes": {"user": 0, "item": 1}, "etypes": {"user:buys:item": 0},
      "node_map": {"user": [[0, 2], [3, 5]], "item": [[2, 3], [5, 6]]}, "edge_map": {"user:buys:item": [[0, 1], [1, 3]]}})");
    for (const char* part : {"part0", "part1"}) create_directory(*this / part);
    write("part0/orig_nids.dgl", tensor_file({{"user", {3, 0}}, {"item", {1}}}));
    write("part1/orig_nids.dgl", tensor_file({{"user", {2, 1}}, {"item", {0}}}));
    write("part0/orig_eids.dgl", tensor_file({{"user:buys:item", {2}}}));
    write("part1/orig_eids.dgl", tensor_file({{"user:buys:item", {1, 0}}}));
  }

  arguments lookup(const std::string& ids, const arguments& more) const {
    return arguments{"lookup", "--book", *this / "book.json", "--ids", write("ids", ids)} + more;
  }
};

}  // namespace

TEST_CASE("a lookup in a renumbered dataset must be told which IDs it has") {
  const renumbered_graph graph{"1,2\n2,-9223372036854775807\n"};
  const std::string refusal = failure_of(graph.lookup("1\n2\n", {}));
  CHECK_CONTAINS(refusal, "--original-ids");
  CHECK_CONTAINS(refusal, "--global-ids");

  const std::string originals = output_of(graph.lookup("0\n1\n2\n", {"--global-ids", "--print", "original"}));
  CHECK_CONTAINS(originals, "-9223372036854775807\n");
  CHECK(output_of(graph.lookup(originals, {"--original-ids", "--print", "global"})) == "0\n1\n2\n");
  CHECK(output_of(graph.lookup("id\r\n" + originals, {"--original-ids"})) == "0\n0\n1\n");
  CHECK_CONTAINS(failure_of(graph.lookup("1\n\n0\n", {"--original-ids"})),
                 "ids:3: this is not among the 3 original IDs");
}

TEST_CASE("a lookup takes and prints string IDs") {
  const renumbered_graph graph{"al,bo\nbo,\"cy, jr\"\n"};
  CHECK(output_of(graph.lookup("2\n0\n", {"--global-ids", "--print", "original"})) == "cy, jr\nal\n");
  CHECK(output_of(graph.lookup("cy, jr\nbo\n", {"--original-ids", "--no-header"})) == "1\n0\n");
  CHECK(output_of(graph.lookup("who\nal\n", {"--original-ids", "--header"})) == "0\n");
  CHECK_CONTAINS(failure_of(graph.lookup("al\ndi\n", {"--original-ids"})), "ids:2: this is not among");
}

TEST_CASE("a book translates through the IDs that were stored with its partitions") {
  const scrambled_book book;
  const std::string all = "0\n1\n2\n3\n4\n5\n";
  CHECK(output_of(book.lookup(all, {"--print", "original"})) == "0 3\n0 0\n1 1\n0 2\n0 1\n1 0\n");
  CHECK(output_of(book.lookup(all, {"--print", "global"})) == "3\n0\n5\n2\n1\n4\n");
  CHECK(output_of(book.lookup(all, {"--global-ids", "--print", "shuffled"})) == "1\n4\n3\n0\n5\n2\n");
  CHECK(output_of(book.lookup("0\n1\n", {"--original-ids", "--type", "item"})) == "1\n0\n");
  CHECK(output_of(book.lookup("0\n2\n", {"--edges", "--original-ids", "--print", "shuffled"})) == "2\n0\n");
  CHECK_CONTAINS(failure_of(book.lookup("0\n", {"--original-ids"})), "give --type one of user, item");
  CHECK_CONTAINS(failure_of(book.lookup("0\n", {"--out", book / "part0/orig_nids.dgl"})), "orig_nids.dgl");
}

TEST_CASE("stored IDs that do not fit the book are refused") {
  const scrambled_book book;
  const std::string whole = tensor_file({{"user", {2, 1}}, {"item", {0}}});
  const auto [bytes, message] = GENERATE_COPY(table<std::string, std::string>({
      {whole.substr(0, whole.size() - 1), "it ends early"},
      {"0\n1\n2\n3\n4\n", "does not start as one"},
      {tensor_file({{"user", {2}}, {"item", {0}}}), "has 1 IDs of \"user\", but the config needs 2"},
      {tensor_file({{"user", {2, 4}}, {"item", {0}}}), "original ID 4 is out of range"},
      {tensor_file({{"user", {2, 3}}, {"item", {0}}}), "have the same original ID"},
  }));
  book.write("part1/orig_nids.dgl", bytes);
  CHECK_CONTAINS(failure_of(book.lookup("0\n", {"--global-ids"})), message);
}
