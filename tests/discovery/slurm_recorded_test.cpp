#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/detail/slurm_lists.hpp>

#include "support/catch.hpp"

TEST_CASE("host lists and task counts expand as Slurm's do") {
  namespace detail = gangway::detail;
  const auto file = support::shared_data("slurm/hostlists.json");
  SKIP_UNLESS(std::filesystem::exists(file), file.string() + " is absent");
  const auto recorded = detail::json_value::load(file);
  int compared = 0;
  for (const auto& sample : recorded["hostlists"].items()) {
    if (sample.find("quirk")) continue;
    const std::string list = sample["expr"].text();
    CAPTURE(list);
    ++compared;
    if (sample.find("error")) {
      CHECK(support::error_of([&] { detail::expand_hostlist(list); }).code() == gangway::errc::bad_input);
      continue;
    }
    const auto names = detail::expand_hostlist(list);
    if (const auto hosts = sample.find("hosts")) {
      std::vector<std::string> expected;
      for (const auto& name : hosts->items()) expected.push_back(name.text());
      CHECK(names == expected);
    } else {
      REQUIRE(std::ssize(names) == sample["count"].integer());
      CHECK(names.front() == sample["first"].text());
      CHECK(names.back() == sample["last"].text());
    }
  }
  for (const auto& sample : recorded["tasks_per_node"].items()) {
    std::vector<int> expected;
    for (const auto& count : sample["counts"].items()) expected.push_back(static_cast<int>(count.integer()));
    CHECK(detail::expand_task_counts(sample["expr"].text(), "the sample") == expected);
    ++compared;
  }
  CHECK(compared >= 44);
}
