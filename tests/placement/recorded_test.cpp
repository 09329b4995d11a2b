#include <gangway/core/detail/json/reader.hpp>
#include <gangway/placement/detail/placement_file.hpp>

#include "placement/brute_force.hpp"
#include "support/catch.hpp"

TEST_CASE("each of Ray's cases is placed exactly when it is feasible, on the right number of nodes") {
  const auto file = support::shared_data("placement/ray-cases.json");
  SKIP_UNLESS(std::filesystem::exists(file), "no recorded placements");
  int left_pending_by_ray = 0;
  for (const auto& each : gangway::detail::json_value::load(file)["cases"].items()) {
    const gangway::detail::placing::placement_file given{each};
    const gangway::placement answer = gangway::place(given.nodes, given.request);
    INFO(each["id"].text() << ": " << answer.reason);
    REQUIRE(answer.placed() == each["feasible"].boolean());
    if (!answer.placed()) {
      CHECK(answer.outcome == gangway::placement_outcome::never);
      CHECK_CONTAINS(answer.reason, "bundle ");
      continue;
    }
    const bool wants_most = given.request.strategy == gangway::strategy::spread;
    const auto expected = static_cast<std::size_t>(each[wants_most ? "max_nodes" : "min_nodes"].integer());
    CHECK(brute_force::nodes_used(given.nodes, given.request, answer).value_or(0) == expected);
    left_pending_by_ray += each["ray"]["placed"].boolean() ? 0 : 1;
  }
  CHECK(left_pending_by_ray == 8);
}
