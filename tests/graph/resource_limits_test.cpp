// The command when memory or disk space runs out, and with input over the documented limits.
#include <filesystem>
#include <string>
#include <vector>

#include "graph/resource_limits.hpp"
#include "graph/run_gangway.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"

using namespace support;

namespace {

std::string error_within_256_mib(const arguments& given) {
  const auto result = under_ulimit(under_a_sanitizer ? "-c 0" : "-d 262144", given);
  CHECK(result.status.shell_code() == 1);
  return result.errors;
}

std::string list_of(std::string_view entry, std::size_t count) {
  std::string text = "[";
  while (count-- > 0) text.append(entry).append(count > 0 ? "," : "]");
  return text;
}

}  // namespace

TEST_CASE("metadata over a limit is rejected without using much memory") {
  const small_graph graph;
  const auto error_message = [&](std::string_view from, const std::string& to) {
    graph.change_metadata(from, to);
    return error_within_256_mib(on_dataset("cut", graph.path()) + arguments{"-n", "1"});
  };
  CHECK_CONTAINS(error_message("\"shop\"", std::string(1'000'000, '[') + std::string(1'000'000, ']')),
                 "64 levels of nesting");
  CHECK_CONTAINS(error_message("[3, 0, 1]", list_of("0", 3'000'000)), "chunk[0] is over the limit of 1048576 entries");
  CHECK_CONTAINS(error_message(R"(["user", "ghost", "item"])", list_of("\"a\"", 70'000)),
                 "over the limit of 65536 types");
  CHECK_CONTAINS(error_message("[5, 0, 3]", "[72057594037927937, 0, 3]"), "should be at most 72057594037927936");
  CHECK_CONTAINS(error_message("[5, 0, 3]", "[5000000000000, 0, 3]"),
                 "user.txt has 10 bytes, too few for the 5000000000000");
  CHECK_CONTAINS(error_message("[3, 0, 1]", "[3, 0, 5000000000000]"), "buys2 has 1 instead of 5000000000000");
  resize_file(graph / "metadata.json", std::uint64_t{1} << 30);
  CHECK_CONTAINS(error_within_256_mib(on_dataset("cut", graph.path())), "over the limit of 33554432 bytes");
}

TEST_CASE("many types in many partitions are rejected before their counters exhaust memory") {
  const scratch folder;
  std::vector<std::string> names(1000);
  for (std::size_t type = 0; type < names.size(); ++type) names[type] = fmt::format("\"t{}\"", type);
  folder.write("metadata.json", fmt::format(R"({{"node_type": [{}], "num_nodes_per_type": {}}})", fmt::join(names, ","),
                                            list_of("0", names.size())));
  folder.write("parts/partition_meta.json", R"({"num_parts": 1048576})");
  CHECK_CONTAINS(error_within_256_mib(on_dataset("cut", folder.path())), "1000 types times 1048576 partitions is over");
}

TEST_CASE("the file size limit gives a clear error, and leaves no files") {
  const scratch folder;
  for (const auto& given : writing_commands(folder)) {
    CAPTURE(given);
    const auto result = under_ulimit("-f 1", given);
    CHECK(result.status.shell_code() == 1);
    CHECK_CONTAINS(result.errors, "cannot write");
    CHECK_CONTAINS(result.errors, "File too large");
    CHECK_FALSE(exists(folder / "new"));
  }
}

TEST_CASE("a closed or full stream ends a command at once") {
  const scratch folder;
  output_of({"generate", "--dataset", folder.path(), "--nodes", "1000000000000", "--edges", "0"});
  const arguments partition{"partition", "--dataset", folder.path(), "--parts", "-", "-k", "1", "--method", "random"};
  const auto cut_short = in_shell(R"("$@" | head -1)", partition);
  CHECK(cut_short.output + cut_short.errors == "0\n");
  CHECK_CONTAINS(in_shell(R"("$@" >/dev/full)", partition).errors, "No space left on device");
  CHECK_CONTAINS(in_shell(R"("$@" <&-)", {"import", "-", "--dataset", folder / "new"}).errors, "cannot read stdin");
  CHECK_FALSE(exists(folder / "new"));
}
