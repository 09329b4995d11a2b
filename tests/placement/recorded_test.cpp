// The solver on cases recorded from Ray. ray_rules_test.cpp runs the same check without them.
#include "placement/check_case.hpp"

TEST_CASE("each of Ray's cases is placed exactly when it is feasible, on the right number of nodes") {
  const auto file = support::shared_data("placement/ray-cases.json");
  SKIP_UNLESS(std::filesystem::exists(file), "no recorded placements");
  int left_pending_by_ray = 0;
  for (const auto& each : gangway::detail::json_value::load(file)["cases"].items()) {
    support::check_placement_case(each);
    if (each["feasible"].boolean() && !each["ray"]["placed"].boolean()) ++left_pending_by_ray;
  }
  CHECK(left_pending_by_ray == 8);
}
