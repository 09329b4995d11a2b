// The check of recorded_test.cpp on small cases whose results are derived from the rules of Ray's four strategies. It
// needs no data files.
#include "placement/check_case.hpp"

TEST_CASE("each strategy places a group exactly when it is feasible, on the right number of nodes") {
  const auto cases = gangway::detail::json_value::parse(R"json([
    {"id": "the largest bundle must go on the smaller node", "strategy": "PACK", "feasible": true, "min_nodes": 2,
     "nodes": [{"name": "a", "resources": {"CPU": 8}}, {"name": "b", "resources": {"CPU": 5}}],
     "bundles": [{"CPU": 5}, {"CPU": 4}, {"CPU": 4}]},
    {"id": "the last node holds everything", "strategy": "PACK", "feasible": true, "min_nodes": 1,
     "nodes": [{"name": "a", "resources": {"CPU": 2}}, {"name": "b", "resources": {"CPU": 4}},
               {"name": "c", "resources": {"CPU": 7}}],
     "bundles": [{"CPU": 2}, {"CPU": 2}, {"CPU": 3}]},
    {"id": "one share on each GPU", "strategy": "PACK", "feasible": true, "min_nodes": 2,
     "nodes": [{"name": "a", "resources": {"GPU": 2}}, {"name": "b", "resources": {"GPU": 1}}],
     "bundles": [{"GPU": 0.65}, {"GPU": 0.65}, {"GPU": 0.65}]},
    {"id": "the sum fits, but a share cannot span GPUs", "strategy": "PACK", "feasible": false,
     "nodes": [{"name": "a", "resources": {"GPU": 2}}, {"name": "b", "resources": {"GPU": 1}}],
     "bundles": [{"GPU": 0.65}, {"GPU": 0.65}, {"GPU": 0.65}, {"GPU": 0.65}]},
    {"id": "one node is too small to spread onto", "strategy": "SPREAD", "feasible": true, "max_nodes": 2,
     "nodes": [{"name": "a", "resources": {"CPU": 9}}, {"name": "b", "resources": {"CPU": 1}},
               {"name": "c", "resources": {"CPU": 3}}],
     "bundles": [{"CPU": 3}, {"CPU": 3}, {"CPU": 3}]},
    {"id": "only one node matches both selectors", "strategy": "STRICT_PACK", "feasible": true, "min_nodes": 1,
     "nodes": [{"name": "a", "resources": {"CPU": 9}, "labels": {"rack": "r1"}},
               {"name": "b", "resources": {"CPU": 2}, "labels": {"rack": "r2"}}],
     "bundles": [{"CPU": 1}, {"CPU": 1}], "selectors": [{"rack": "in(r1,r2)"}, {"rack": "!r1"}]},
    {"id": "no node has both resources", "strategy": "STRICT_PACK", "feasible": false,
     "nodes": [{"name": "a", "resources": {"CPU": 9}}, {"name": "b", "resources": {"CPU": 1, "GPU": 1}}],
     "bundles": [{"CPU": 2}, {"GPU": 1}]},
    {"id": "the free bundle must avoid the only SSD", "strategy": "STRICT_SPREAD", "feasible": true, "min_nodes": 2,
     "nodes": [{"name": "a", "resources": {"CPU": 9}, "labels": {"disk": "ssd"}},
               {"name": "b", "resources": {"CPU": 3}}],
     "bundles": [{"CPU": 3}, {"CPU": 1}], "selectors": [{}, {"disk": "ssd"}]},
    {"id": "more bundles than nodes", "strategy": "STRICT_SPREAD", "feasible": false,
     "nodes": [{"name": "a", "resources": {"CPU": 9}}],
     "bundles": [{"CPU": 1}, {"CPU": 1}]}])json",
                                                        "the cases")
                         .items();
  REQUIRE(cases.size() == 9);
  for (const auto& each : cases) support::check_placement_case(each);
}

TEST_CASE("an invalid placement file is bad input, and the error names the file") {
  const auto [content, problem] = GENERATE(table<std::string, std::string>({
      {R"({"nodes": [], "bundles": [], "strategy": "tight"})", "unknown placement strategy"},
      {R"({"nodes": [], "bundles": [{"CPU": 1, "CPU": 2}]})", "twice"},
      {R"({"nodes": []})", "bundles"},
  }));
  const support::scratch folder;
  const auto file = folder.write("case.json", content);
  const gangway::error failure = support::error_of([&] { gangway::read_placement_file(file); });
  CHECK(failure.code() == gangway::errc::bad_input);
  CHECK_CONTAINS(failure.what(), "case.json");
  CHECK_CONTAINS(failure.what(), problem);
}
