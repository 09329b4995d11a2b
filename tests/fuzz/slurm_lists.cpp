// Slurm's compressed lists of hosts and of task counts.
#include <fmt/ranges.h>

#include <gangway/discovery/detail/slurm_lists.hpp>

#include "target.hpp"

namespace {

using namespace gangway::detail;

template <class Expand>
void check_list(std::string_view text, Expand expand) {
  const auto items = fuzz::attempt([&] { return expand(text); }).value;
  if (!items) return;
  fuzz::require(items->size() <= max_hosts, "a list stays within the limit");
  if (items->size() > 1000) return;
  fuzz::require(expand(fmt::format("{}", fmt::join(*items, ","))) == *items, "a list survives a round trip");
}

void check(std::string_view input) {
  input = input.substr(0, 40);  // A few bytes can stand for 65,536 names, and each further bracket copies them all.
  check_list(input, expand_hostlist);
  check_list(input, [](std::string_view text) { return expand_task_counts(text, "counts"); });
}

fuzz::texts seeds() { return {"a,gpu[01-03,7]", "rack[1-2]n[08-11]-ib", "n[18446744073709551615]", "2(x3),1"}; }

const fuzz::target slurm_lists{"slurm_lists", check, seeds};

}  // namespace
