#include <csignal>

#include "elastic/running_job.hpp"

namespace {

using pids = running_job::pids;

TEST_CASE("an undisturbed job forms one group and every worker finishes") {
  running_job job{{.max_workers = 3}, "127.0.0.1:2,127.0.0.2:2"};
  const pids members = job.await_group(3);
  const auto result = job.finish();
  CHECK(result.resets == 0);
  CHECK(job.events("generation_ready").size() == 1);
  REQUIRE(result.workers.size() == 3);
  for (int rank = 0; rank < 3; ++rank) {
    const auto worker = result_of(result, members[rank]);
    CHECK(worker.rank == rank);
    CHECK(worker.host == (rank < 2 ? "127.0.0.1" : "127.0.0.2"));
    CHECK(worker.ending == gw::fate::finished);
    CHECK(worker.status == gw::exit_status{});
  }
}

TEST_CASE("on one host, a killed worker is replaced and the survivors keep their processes") {
  const int victim = GENERATE(0, 3);
  running_job job{{}, "localhost:4"};
  const pids before = job.await_group(4);
  ::kill(before[victim], SIGKILL);
  const gw::event loss = job.await("worker_lost");
  CHECK(loss.number("pid") == before[victim]);
  CHECK(loss.number("rank") == victim);
  const pids after = job.await_group(4);
  CHECK(after[1] == before[1]);
  CHECK(after[2] == before[2]);
  CHECK(std::ranges::count(after, before[3 - victim]) == 1);
  const auto result = job.finish();
  CHECK(result.resets == 1);
  CHECK(result.workers.size() == 5);
  CHECK(result_of(result, before[victim]).ending == gw::fate::lost);
  CHECK_CONTAINS(result_of(result, before[victim]).cause, "was killed by signal 9");
}

}  // namespace
