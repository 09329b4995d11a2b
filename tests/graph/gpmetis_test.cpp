// The command against the edge cut and the communication volume that `gpmetis` prints.
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/run_command.hpp>

#include "graph/run_gangway.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace support;
using gangway::detail::json_value;

namespace {

const std::filesystem::path gpmetis = "/usr/bin/gpmetis";
const std::filesystem::path metis_examples = "/usr/share/doc/libmetis-dev/examples/graphs";

void check_against_gpmetis(const std::filesystem::path& file, const std::string& partitions, const arguments& flags) {
  const auto theirs = gangway::detail::run_command({gpmetis, flags + arguments{file, partitions}}, patience);
  REQUIRE(theirs.status.success());
  const auto dataset = file.parent_path() / "dataset";
  output_of({"import", file, "--dataset", dataset});
  const auto ours =
      json_value::parse(output_of({"cut", "--dataset", dataset, "--parts", file.string() + ".part." + partitions,
                                   "--halos", "--json", "-n", "3"}),
                        "cut");
  CHECK_CONTAINS(theirs.output, fmt::format("Edgecut: {}, communication volume: {}.", ours["cut_weight"].integer(),
                                            ours["communication_volume"].integer()));
  CHECK(ours["random_communication_volume"].integer() > 2 * ours["communication_volume"].integer());
}

/// A grid whose vertices have sizes and weights, and whose edges have weights. METIS has no such example.
std::string weighted_grid(int side) {
  std::mt19937 random{1};
  std::vector<std::string> lines(side * side);
  for (auto& line : lines) line = fmt::format("{} 1", 1 + random() % 9);
  const auto join = [&](int low, int high) {
    const auto weight = 1 + random() % 20;
    lines[low] += fmt::format(" {} {}", high + 1, weight);
    lines[high] += fmt::format(" {} {}", low + 1, weight);
  };
  for (int vertex = 0; vertex < side * side; ++vertex) {
    if (vertex % side > 0) join(vertex - 1, vertex);
    if (vertex >= side) join(vertex - side, vertex);
  }
  return fmt::format("{} {} 111\n{}\n", side * side, 2 * side * (side - 1), fmt::join(lines, "\n"));
}

}  // namespace

TEST_CASE("cut reproduces gpmetis on its example graphs") {
  SKIP_UNLESS(exists(gpmetis) && exists(metis_examples / "4elt.graph"), "needs metis and libmetis-doc");
  const auto [name, partitions, flag] = GENERATE(table<std::string, std::string, std::string>({
      {"4elt.graph", "8", "-objtype=cut"},
      {"4elt.graph", "300", "-objtype=vol"},
      {"test.mgraph", "5", "-ptype=rb"},
      {"copter2.graph", "16", "-objtype=cut"},
  }));
  CAPTURE(name, partitions);
  const scratch folder;
  copy_file(metis_examples / name, folder / name);
  check_against_gpmetis(folder / name, partitions, {flag});
}

TEST_CASE("cut reproduces gpmetis on a graph with sizes and weights") {
  SKIP_UNLESS(exists(gpmetis), "needs metis");
  const scratch folder;
  check_against_gpmetis(folder.write("grid.graph", weighted_grid(90)), "7", {});
}
