#include <gangway/discovery/detail/slurm_lists.hpp>
#include <gangway/discovery/slurm.hpp>
#include <gangway/testing/discovery_conformance.hpp>

#include "support/catch.hpp"
#include "support/scoped_variables.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using gw::host_list;
using support::error_of;

TEST_CASE("a Slurm host list names hosts in its order") {
  const auto nodes = [](std::string_view list) { return gw::discovery::slurm{list}.discover(60s); };
  CHECK_NOTHROW(
      gw::testing::check_discovery(gw::discovery::slurm{"b,a[09-10]", 2}, {{"b", 2}, {"a09", 2}, {"a10", 2}}));
  CHECK(nodes("n[1-2],n2\r\n") == host_list{{"n1", 1}, {"n2", 2}});
  CHECK(nodes("r[1-2]n[3, 5]-ib") == host_list{{"r1n3-ib", 1}, {"r1n5-ib", 1}, {"r2n3-ib", 1}, {"r2n5-ib", 1}});
  CHECK(nodes("n[18446744073709551615]") == host_list{{"n18446744073709551615", 1}});
  for (const char* bad :
       {"", "n[1-2", "n1-2]", "n[1-]", "n[-1]", "n[]", "n[2-1]", "n[18446744073709551616]", "-o[1]", "a;b",
        "n[0-18446744073709551615]", "n[1-60000][1-60000][1-60000]", "a[1-40000],b[1-40000]"}) {
    CAPTURE(bad);
    CHECK(error_of([&] { nodes(bad); }).code() == gw::errc::bad_input);
  }
  CHECK_CONTAINS(error_of([&] { nodes("n[1-60000]" + std::string(300, 'x')); }).what(), "over 255 characters");
}

TEST_CASE("malformed task counts are refused") {
  for (const char* bad : {"x", "-1", "2(x)", "2(x0)", "2(3)", "(x2)", "2(x2", "1(x65537)", "1(x40000),2(x40000)"}) {
    CAPTURE(bad);
    CHECK_CONTAINS(error_of([&] { gw::detail::expand_task_counts(bad, "COUNTS"); }).what(), "COUNTS");
  }
}

TEST_CASE("without squeue, the first poll of an allocation uses its variables, and later polls fail") {
  const support::scratch no_programs;
  const support::scoped_variables allocation{{{"PATH", no_programs.path()},
                                              {"SLURM_JOB_ID", "7"},
                                              {"SLURM_JOB_NODELIST", "n[1-3]"},
                                              {"SLURM_TASKS_PER_NODE", "4,1(x2)"},
                                              {"SLURM_JOB_CPUS_PER_NODE", "8(x3)"}}};
  gw::discovery::slurm nodes{{.refresh = 0s}};
  CHECK(nodes.discover(60s) == host_list{{"n1", 4}, {"n2", 1}, {"n3", 1}});
  CHECK_CONTAINS(error_of([&] { nodes.discover(60s); }).what(), "squeue");
  CHECK(gw::total_slots(gw::discovery::slurm{{.slots = 5}}.discover(60s)) == 15);
  CHECK(gw::total_slots(gw::discovery::slurm{{.min_total_slots = 6}}.discover(60s)) == 6);
  CHECK(gw::discovery::slurm{{.min_total_slots = 7}}.discover(60s) == host_list{{"n1", 3}, {"n2", 3}, {"n3", 3}});
  CHECK(gw::total_slots(gw::discovery::slurm{{.slots = 1, .min_total_slots = 7}}.discover(60s)) == 3);
  CHECK(gw::discovery::slurm::in_allocation());

  const support::scoped_variables one_task{{{"SLURM_TASKS_PER_NODE", "1"}}};
  CHECK(gw::total_slots(gw::discovery::slurm{}.discover(60s)) == 24);
  const support::scoped_variables outside{{{"SLURM_JOB_NODELIST", ""}}};
  CHECK_FALSE(gw::discovery::slurm::in_allocation());
  CHECK_CONTAINS(error_of([] { gw::discovery::slurm{}; }).what(), "sbatch or salloc");
}

TEST_CASE("a heterogeneous allocation has the nodes of all its components") {
  const support::scratch no_programs;
  const support::scoped_variables allocation{{{"PATH", no_programs.path()},
                                              {"SLURM_JOB_ID", "7"},
                                              {"SLURM_JOB_ID_HET_GROUP_0", "7"},
                                              {"SLURM_JOB_NODELIST_HET_GROUP_0", "big"},
                                              {"SLURM_TASKS_PER_NODE_HET_GROUP_0", "4"},
                                              {"SLURM_JOB_ID_HET_GROUP_1", "8"},
                                              {"SLURM_JOB_NODELIST_HET_GROUP_1", "n[1-2]"},
                                              {"SLURM_TASKS_PER_NODE_HET_GROUP_1", "1(x2)"}}};
  CHECK(gw::discovery::slurm{}.discover(60s) == host_list{{"big", 4}, {"n1", 1}, {"n2", 1}});
  CHECK(gw::total_slots(gw::discovery::slurm{{.min_total_slots = 7}}.discover(60s)) == 9);

  const support::scoped_variables submitted_from_it{
      {{"SLURM_JOB_ID", "9"}, {"SLURM_JOB_NODELIST", "other"}, {"SLURM_TASKS_PER_NODE", "2"}}};
  CHECK(gw::discovery::slurm{}.discover(60s) == host_list{{"other", 2}});
}
