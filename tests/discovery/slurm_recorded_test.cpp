// Compares with results recorded from Slurm. own_cases_test.cpp runs the same checks without that data.
#include "case_checks.hpp"

TEST_CASE("host lists and task counts expand as Slurm's do") {
  const auto file = support::shared_data("slurm/hostlists.json");
  SKIP_UNLESS(std::filesystem::exists(file), file.string() + " is absent");
  const auto recorded = cases::json_value::load(file);
  int compared = 0;
  for (const auto& sample : recorded["hostlists"].items()) {
    if (sample.find("quirk")) continue;
    cases::check_hostlist(sample);
    ++compared;
  }
  for (const auto& sample : recorded["tasks_per_node"].items()) {
    cases::check_task_counts(sample);
    ++compared;
  }
  CHECK(compared >= 44);
}
