// The command against answers recorded from DGL and METIS. worked_example_test.cpp has cases that need no recordings.
#include <cstdlib>
#include <filesystem>
#include <string>

#include <gangway/core/detail/json/reader.hpp>

#include "graph/run_gangway.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace support;
using gangway::detail::json_value;

namespace {

const auto cases = shared_data("dgl");
const std::string absent = "no recorded answers in " + cases.string();

void check_cut(const std::filesystem::path& folder, const arguments& workers) {
  const auto cut = json_value::parse(output_of(on_dataset("cut", folder) + workers + arguments{"--json"}), "output");
  std::string rows;
  for (const auto& row : cut["edges_per_type_and_part"].items())
    rows += fmt::format("{}\n", fmt::join(numbers_in(row), " "));
  CHECK(rows == contents_of(folder / "expected_edge_counts.txt"));
  if (folder.filename() == "4elt_metis_4c_8p") CHECK(cut["cut_edges"].integer() == 869);
  if (!exists(folder / "dispatched.json")) return;

  const auto config = json_value::load(folder / "dispatched.json");
  for (const std::string kind : {"node", "edge"}) {
    CHECK(cut[kind + "s"].integer() == config["num_" + kind + "s"].integer());
    numbers sizes(config["num_parts"].integer());
    for (const auto& [type, ranges] : config[kind + "_map"].members()) {
      for (std::size_t part = 0; const auto& range : ranges.items())
        sizes.at(part++) += numbers_in(range)[1] - numbers_in(range)[0];
    }
    CHECK(numbers_in(cut[kind + "s_per_part"]) == sizes);
  }
}

}  // namespace

TEST_CASE("every chunked case gives DGL's answers, with 1 to 5 workers and on each transport") {
  SKIP_UNLESS(exists(cases), absent);
  constexpr std::array names{"hetero_4c_4p",  "hetero_9c_6p",       "hetero_11c_11p",  "numpy_8c_4p",
                             "parquet_3c_4p", "legacy_comma_2c_2p", "4elt_metis_4c_8p"};
  const int number = GENERATE_COPY(range(0, static_cast<int>(names.size())));
  const int count = GENERATE(range(1, 6));
  const std::string name = names.at(number);
  // Pairwise coverage of case, count and transport, in a quarter of the runs of the full product.
  const auto* transport = transports.at((number + count) % transports.size());
  if (std::getenv("GANGWAY_FEWER_RUNS") != nullptr && count != 3) return;
  CAPTURE(name, transport, count);
  const auto folder = cases / name;
  const arguments workers{"-n", std::to_string(count), "--transport", transport};
  const auto lookup = on_dataset("lookup", folder) + workers + arguments{"--ids", folder / "queries.txt"};

  CHECK((output_of(lookup) == contents_of(folder / "expected.txt")));
  CHECK((output_of(lookup + arguments{"--print", "type"}) == contents_of(folder / "expected_types.txt")));
  CHECK((output_of(lookup + arguments{"--print", "shuffled"}) == contents_of(folder / "expected_shuffle.txt")));
  if (name.starts_with("parquet") && !std::filesystem::exists(gangway_program + "-parquet")) {
    CHECK_CONTAINS(failure_of(on_dataset("cut", folder) + workers),
                   "built without Arrow. Build Gangway with -DParquet_ROOT");
  } else {
    check_cut(folder, workers);
  }
}

TEST_CASE("the partition book gives DGL's answers for nodes and edges") {
  SKIP_UNLESS(exists(cases), absent);
  const auto folder = cases / "book_hetero_4p";
  const std::string prefix = GENERATE("", "edge_");
  arguments lookup{"lookup", "--book", folder / "partition.json", "--ids", folder / (prefix + "queries.txt")};
  if (!prefix.empty()) lookup.emplace_back("--edges");
  CHECK((output_of(lookup) == contents_of(folder / (prefix + "expected.txt"))));
  CHECK((output_of(lookup + arguments{"--print", "type"}) == contents_of(folder / (prefix + "expected_types.txt"))));
  CHECK((output_of(lookup + arguments{"--print", "local"}) == contents_of(folder / (prefix + "expected_local.txt"))));
}
