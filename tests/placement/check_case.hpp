#pragma once

#include <cstddef>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/placement/place.hpp>
#include <gangway/placement/placement_file.hpp>

#include "placement/brute_force.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace support {

/// Solves one case and checks the result. A case is a placement file that also has an `id`, says whether it is
/// `feasible`, and if so gives the best number of nodes: `max_nodes` for spread, and otherwise `min_nodes`.
inline void check_placement_case(const gangway::detail::json_value& description) {
  const scratch folder;
  const auto given = gangway::read_placement_file(folder.write("case.json", description.dump()));
  const gangway::placement answer = gangway::place(given.nodes, given.request);
  INFO(description["id"].text() << ": " << answer.reason);
  REQUIRE(answer.placed() == description["feasible"].boolean());
  if (!answer.placed()) {
    CHECK(answer.outcome == gangway::placement_outcome::never);
    CHECK_CONTAINS(answer.reason, "bundle ");
    return;
  }
  const bool wants_most = given.request.strategy == gangway::strategy::spread;
  const auto expected = static_cast<std::size_t>(description[wants_most ? "max_nodes" : "min_nodes"].integer());
  CHECK(brute_force::nodes_used(given.nodes, given.request, answer).value_or(0) == expected);
}

}  // namespace support
