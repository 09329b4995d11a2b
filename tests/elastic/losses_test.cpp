// Recovery from lost workers and agents.

#include <csignal>

#include "elastic/running_job.hpp"

namespace {

using pids = running_job::pids;
using behaviors = std::vector<std::string>;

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

TEST_CASE("one survivor is enough to save the state") {
  running_job job{{.min_workers = 2}, "localhost:4"};
  const pids before = job.await_group(4);
  for (const int signal : {SIGSTOP, SIGKILL}) {  // No group can form between the kills.
    for (int rank = 0; rank < 3; ++rank) ::kill(before[rank], signal);
  }
  CHECK(job.await_group(4) != before);
  CHECK(result_of(job.finish(), before[3]).ending == gw::fate::finished);
}

TEST_CASE("when every member is lost, the job resumes from its checkpoint or else reports the lost state") {
  const bool has_checkpoints = GENERATE(false, true);
  running_job job{{}, "localhost:1", behaviors{has_checkpoints ? "checkpoints" : ""}};
  job.await_group(1);
  job.set_hosts("localhost:2");  // After a regrouping, the driver is sure to know that there have been commits.
  const pids members = job.await_group(2);
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const int pid : members) ::kill(pid, signal);
  }
  if (has_checkpoints) {
    CHECK(job.await("generation_ready").number("commit") > 0);
    job.finish();
  } else {
    CHECK_CONTAINS(failure_of(job.result()), "the state is lost");
  }
}

TEST_CASE("a job without replacements shrinks, and fails at once below its minimum") {
  running_job job{{.min_workers = 2, .max_workers = 3, .replace_lost = false}, "localhost:8"};
  const pids before = job.await_group(3);
  ::kill(before[1], SIGKILL);
  CHECK(job.await_group(2) == pids{before[0], before[2]});
  ::kill(before[0], SIGKILL);
  CHECK_CONTAINS(failure_of(job.result()), "needs 2 workers, but 2 have gone and are not replaced");
  CHECK(job.events("worker_started").size() == 3);
}

TEST_CASE("the group size stays a multiple of size_multiple") {
  running_job job{{.size_multiple = 2, .replace_lost = false}, "localhost:4"};
  const pids before = job.await_group(4);
  ::kill(before[3], SIGKILL);
  const pids two = job.await_group(2);
  ::kill(two[0], SIGKILL);
  CHECK(job.await_group(2)[1] == two[1]);
  CHECK(job.events("worker_started").size() == 4);
  job.finish();
  for (const auto& ready : job.events("generation_ready")) CHECK(ready.number("size") % 2 == 0);
}

TEST_CASE("a checkpoint that is newer than a spare's commit is preferred") {
  running_job job{{.size_multiple = 2, .replace_lost = false}, "localhost:4", behaviors{"checkpoints"}};
  ::kill(job.await_group(4)[3], SIGKILL);
  const pids members = job.await_group(2);
  const auto commit_of_spare = job.events("generation_ready").back().number("commit");
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const int pid : members) ::kill(pid, signal);
  }
  job.await("worker_lost");
  job.await("worker_lost");
  job.set_hosts("localhost:5");
  CHECK(job.await("generation_ready").number("commit") > commit_of_spare);
  job.finish();
}

TEST_CASE("a host's workers can be dropped together") {
  running_job job{{.drop_hosts_whole = true}, "127.0.0.1:2,127.0.0.2:2"};
  const pids before = job.await_group(4);
  ::kill(before[2], SIGKILL);
  const pids after = job.await_group(4);
  CHECK(after[0] == before[0]);
  CHECK(after[1] == before[1]);
  CHECK(result_of(job.finish(), before[3]).ending == gw::fate::dismissed);
}

TEST_CASE("a spare takes a lost worker's rank in the very next group") {
  running_job job{{.max_workers = 2, .spares = 1, .backoff = 1h}, "localhost:3"};
  const pids before = job.await_group(2);
  const auto spare = job.status().workers.at(2);
  CHECK(spare.state == "waiting");
  ::kill(before[0], SIGKILL);
  CHECK(job.await_group(2) == pids{spare.pid, before[1]});
  job.finish();
  CHECK(job.events("generation_ready").size() == 2);
}

TEST_CASE("the reset limit allows that many regroupings and no more") {
  running_job job{{.reset_limit = 1}, "localhost:2"};
  ::kill(job.await_group(2)[0], SIGKILL);
  const int victim = job.await_group(2)[1];
  ::kill(victim, SIGKILL);
  const auto result = job.result();
  CHECK(result.resets == 1);
  CHECK_CONTAINS(failure_of(result), fmt::format("pid {} on localhost) was killed by signal 9", victim));
  CHECK_CONTAINS(failure_of(result), "reset limit of 1");
}

TEST_CASE("a frozen worker is dropped, killed and replaced") {
  running_job job{{.heartbeat_timeout = 8s}, "localhost:3"};
  const pids before = job.await_group(3);
  ::kill(before[0], SIGSTOP);
  CHECK(job.await("worker_lost").number("pid") == before[0]);
  CHECK(job.await_group(3)[1] == before[1]);
  CHECK_CONTAINS(result_of(job.finish(), before[0]).cause, "no heartbeat for 8 s");
}

TEST_CASE("an agent that freezes or dies loses its host's workers, which are then replaced") {
  const int signal = GENERATE(SIGSTOP, SIGKILL);
  running_job job{{.heartbeat_timeout = 8s}, "127.0.0.1:1,127.0.0.2:2"};
  const int agent = job.await_agent("127.0.0.2");
  const pids before = job.await_group(3);
  ::kill(agent, signal);
  CHECK(job.await("agent_lost").text("host") == "127.0.0.2");
  CHECK(job.await_group(3)[0] == before[0]);
  const auto result = job.finish();
  for (const int rank : {1, 2}) CHECK(result_of(result, before[rank]).ending == gw::fate::lost);
}

TEST_CASE("the progress timeout detects a worker that hangs but still sends heartbeats") {
  running_job job{{.progress_timeout = 8s}, "localhost:3"};
  const pids before = job.await_group(3);
  job.tell(before[1], "hang");
  CHECK_CONTAINS(job.await("generation_revoked").text("cause"), "no commit for 8 s");
  CHECK(job.await_group(3)[0] == before[0]);
  CHECK_CONTAINS(result_of(job.finish(), before[1]).cause, "is stuck");
  CHECK(job.events("worker_lost").size() == 1);
}

}  // namespace
