// Compares with results recorded from Horovod 0.28.1. own_cases_test.cpp runs the same checks without that data.
#include "case_checks.hpp"

namespace {

const auto recorded = [] { return support::shared_data("elastic/assignments.json"); };

}  // namespace

TEST_CASE("slots are assigned as Horovod assigns them") {
  SKIP_UNLESS(exists(recorded()), "no answers recorded from Horovod");
  const auto samples = cases::json_value::load(recorded())["assignments"].items();
  REQUIRE_FALSE(samples.empty());
  for (const auto& sample : samples) cases::check_assignment(sample);
}

TEST_CASE("hosts are managed as Horovod manages them, with one documented difference") {
  SKIP_UNLESS(exists(recorded()), "no answers recorded from Horovod");
  const auto seed = GENERATE(range(0, 5));
  const auto sequences = cases::json_value::load(recorded())["sequences"].items();
  REQUIRE_FALSE(sequences.empty());
  for (const auto& sequence : sequences) {
    cases::check_host_sequence(sequence, seed, sequence["name"].text() == "back from cooldown with fewer slots");
  }
}
