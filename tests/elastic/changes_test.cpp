// Planned membership changes take effect at a commit. No group is revoked, so no work is repeated.

#include <csignal>

#include "elastic/running_job.hpp"

namespace {

using pids = running_job::pids;
using behaviors = std::vector<std::string>;

gw::job_result finish_with_no_loss(running_job& job) {
  auto result = job.finish();
  CHECK(job.events("generation_revoked").empty());
  CHECK(job.events("worker_lost").empty());
  return result;
}

TEST_CASE("hosts are added and withdrawn") {
  running_job job{{.max_workers = 5}, "127.0.0.1:2"};
  const pids two = job.await_group(2);
  job.set_hosts("127.0.0.1:2,127.0.0.2:4");
  const pids five = job.await_group(5);
  CHECK(pids(five.begin(), five.begin() + 2) == two);
  job.set_hosts("127.0.0.2:3");
  CHECK(job.await_group(3) == pids{five[3], five[4], five[2]});
  const auto result = finish_with_no_loss(job);
  CHECK(result_of(result, two[0]).ending == gw::fate::left);
  CHECK(result_of(result, two[0]).status == gw::exit_status{});
}

TEST_CASE("when every host is replaced at once, the state is transferred") {
  running_job job{{}, "127.0.0.1:2"};
  job.await_group(2);
  job.set_hosts("127.0.0.2:3");
  job.await("worker_left");
  job.await("worker_left");
  job.await_group(3);
  finish_with_no_loss(job);
  CHECK(job.events("generation_ready").back().number("commit") > 0);
}

TEST_CASE("a job under its minimum waits, and continues when hosts are added") {
  running_job job{{.min_workers = 2}, "127.0.0.1:1,127.0.0.2:1"};
  const pids before = job.await_group(2);
  job.set_hosts("127.0.0.1:1");
  CHECK(job.await("waiting_for_workers").number("available") == 1);
  job.set_hosts("127.0.0.1:1,127.0.0.3:1");
  CHECK(job.await_group(2)[0] == before[0]);
  finish_with_no_loss(job);
}

TEST_CASE("a failed discovery poll keeps the last host list") {
  running_job job{{}, "localhost:2"};
  job.await_group(2);
  job.set_hosts("localhost:many");
  CHECK_CONTAINS(job.await("discovery_failed").text("cause"), "localhost:many");
  CHECK(finish_with_no_loss(job).resets == 0);
}

TEST_CASE("a worker that leaves by choice is not replaced") {
  running_job job{{}, "localhost:3"};
  const pids before = job.await_group(3);
  job.tell(before[0], "leave");
  CHECK(job.await_group(2) == pids{before[2], before[1]});
  CHECK(finish_with_no_loss(job).workers.size() == 3);
}

TEST_CASE("SIGTERM makes a worker leave at a commit, and it is replaced") {
  running_job job{{}, "localhost:2"};
  const pids before = job.await_group(2);
  ::kill(before[1], SIGTERM);
  CHECK(job.await("worker_left").number("pid") == before[1]);
  CHECK(job.await_group(2)[0] == before[0]);
  finish_with_no_loss(job);
}

TEST_CASE("SIGTERM to an agent drains its host") {
  running_job job{{}, "127.0.0.1:2,127.0.0.2:1"};
  const int agent = job.await_agent("127.0.0.1");
  const pids before = job.await_group(3);
  ::kill(agent, SIGTERM);
  CHECK(job.await_group(1) == pids{before[2]});
  finish_with_no_loss(job);
}

TEST_CASE("a worker that reaches no commit within the grace period is killed") {
  running_job job{{.grace_period = 300ms}, "localhost:2"};
  const pids before = job.await_group(2);
  job.tell(before[0], "hang");
  job.await_lines("hanging");
  ::kill(before[0], SIGTERM);
  job.await_group(2);
  CHECK_CONTAINS(result_of(job.finish(), before[0]).cause, "grace period");
}

TEST_CASE("a preempted job writes a checkpoint, from which another resumes at another size") {
  const support::scratch kept;
  const std::string behavior = fmt::format("checkpoints-in-{}", kept.path().string());
  running_job first{{}, "localhost:3", behaviors{behavior}};
  first.await_group(3);
  first.preempt();
  const auto result = first.result();
  CHECK(failure_of(result) == "the job was preempted");
  for (const auto& worker : result.workers) CHECK(worker.ending == gw::fate::left);

  running_job second{{}, "localhost:2", behaviors{behavior}};
  CHECK(second.await("generation_ready").number("commit") > 1);
  second.finish();
}

TEST_CASE("a job that is preempted between groups writes its checkpoint too") {
  const support::scratch kept;
  const behaviors shared{fmt::format("checkpoints-in-{}", kept.path().string())};
  running_job first{{.min_workers = 2, .backoff = 1h}, "localhost:2", shared};
  const pids members = first.await_group(2);
  first.await_lines("five commits", 2);
  ::kill(members[0], SIGKILL);
  first.await("worker_lost");
  first.preempt();
  first.result();
  CHECK(running_job({}, "localhost:1", shared).await("generation_ready").number("commit") >= 5);
}

TEST_CASE("a preempted worker in the only slot passes its state on through a checkpoint") {
  running_job job{{}, "localhost:1", behaviors{"checkpoints"}};
  ::kill(job.await_group(1).front(), SIGTERM);
  job.await_group(1);
  finish_with_no_loss(job);
}

TEST_CASE("a request to leave after the last commit is ignored") {
  running_job job{{.grace_period = 8s}, "localhost:1", behaviors{"leaves-late"}};
  CHECK(finish_with_no_loss(job).workers.at(0).ending == gw::fate::finished);
}

TEST_CASE("a process that keeps running after its work does not block a stopped job") {
  running_job job{{.grace_period = 100ms}, "localhost:1", behaviors{"lingers"}};
  job.folder.write("stop", "");
  job.await_lines("hanging");
  GENERATE(false, true) ? job.preempt() : job.interrupt(SIGINT);
  CHECK(job.result().workers.at(0).ending == gw::fate::dismissed);
}

TEST_CASE("each role has a group of its own, and an auxiliary one is dismissed at the end") {
  running_job job{{.roles = {{.name = "ps", .max_workers = 2, .auxiliary = true}, {.name = "worker"}}}, "localhost:5"};
  job.await_lines("has committed", 5);
  const pids workers = job.await_group(3);
  ::kill(workers[0], SIGKILL);
  CHECK(job.await("worker_lost").text("role") == "worker");
  job.await_group(3);
  const auto result = job.finish();
  const auto is_ps = [](const gw::event& ready) { return ready.text("role") == "ps"; };
  CHECK(std::ranges::count_if(job.events("generation_ready"), is_ps) == 1);
  for (const auto& worker : result.workers) CHECK((worker.role == "ps") == (worker.ending == gw::fate::dismissed));
}

}  // namespace
