// A job that makes progress goes on, one that makes none ends, and both say what is wrong at once.

#include <csignal>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/exit_status.hpp>

#include "elastic/running_job.hpp"

namespace {

using subject_flags = std::vector<std::string>;

gw::event await_warning(running_job& job, std::string_view part) {
  return job.await("job_warning", [&](const gw::event& each) { return each.text("cause").find(part) != part.npos; });
}

TEST_CASE("replacements that cannot start are retried for as long as the others hold commits") {
  const int min_workers = GENERATE(2, 3);
  running_job job{{.min_workers = min_workers, .backoff = 1ms, .host_failure_limit = 2, .job_failure_limit = 2},
                  "localhost:3"};
  const auto before = job.await_group(3);
  job.folder.write("broken", "");
  ::kill(before[2], SIGKILL);
  for (int tries = 0; tries < 3; ++tries) {
    CHECK_CONTAINS(await_warning(job, "the input is missing").text("cause"), "will try again");
  }
  std::filesystem::remove(job.folder / "broken");
  const auto after = job.await_group(3);
  CHECK(after[0] == before[0]);
  CHECK(after[1] == before[1]);
  job.finish();
  CHECK(job.events("host_barred").empty());
}

TEST_CASE("replacements that never start end a job below its minimum at the elastic timeout") {
  running_job job{{.min_workers = 2, .elastic_timeout = 3s}, "localhost:2"};
  const auto members = job.await_group(2);
  job.folder.write("broken", "");
  ::kill(members[1], SIGKILL);
  const std::string failure = failure_of(job.result());
  CHECK(failure.starts_with("the input is missing"));
  CHECK_CONTAINS(failure, "needs 2 workers");
}

TEST_CASE("commits that change nothing do not reset the failure limits") {
  running_job job{
      {.min_workers = 2, .backoff = 1ms, .job_failure_limit = 3}, "localhost:2", subject_flags{"stalls", "killed"}};
  CHECK_CONTAINS(failure_of(job.result()), "3 failures in a row");
}

TEST_CASE("commits that are repeated from one checkpoint do not reset the failure limits") {
  running_job job{
      {.backoff = 1ms, .job_failure_limit = 4}, "localhost:1", subject_flags{"stalls", "killed", "checkpoints"}};
  CHECK_CONTAINS(failure_of(job.result()), "4 failures in a row");
}

TEST_CASE("a proven deadlock ends the job at the first timeout") {
  running_job job{{.min_workers = 3, .call_timeout = 2s}, "localhost:3", subject_flags{"stalls"}};
  CHECK_CONTAINS(failure_of(job.result()), "this is a deadlock");
  CHECK(job.events("generation_forming").size() == 1);
}

TEST_CASE("timeouts are reported at once, and end the job however long it waits for its stuck workers") {
  running_job job{{.progress_timeout = 200ms, .grace_period = 100ms, .job_failure_limit = 3, .stable_after = 100ms},
                  "localhost:1",
                  subject_flags{"stalls", "never-commits"}};
  await_warning(job, "has made no commit");
  CHECK_CONTAINS(failure_of(job.result()), "3 failures in a row");
}

TEST_CASE("a job that never commits is told that a change of hosts waits") {
  running_job job{
      {.heartbeat_timeout = 3s, .grace_period = 100ms}, "127.0.0.1:1", subject_flags{"stalls", "never-commits"}};
  job.await_formed(1);
  job.set_hosts("127.0.0.1:1,127.0.0.2:1");
  CHECK_CONTAINS(await_warning(job, "has made no commit").text("cause"), "state.commit()");
}

TEST_CASE("a crash is reported with its signal") {
  running_job job{{}, "localhost:2"};
  ::kill(job.await_group(2)[1], SIGABRT);
  await_warning(job, "signal 6");
  job.finish();
}

namespace {

void kill_rank_1_after_the_loop(running_job& job, pid_t pid) {
  job.folder.write("saving", "");
  job.folder.write("stop", "");
  job.await_lines("hanging");
  ::kill(pid, SIGKILL);
  await_warning(job, "rank 1");
  std::filesystem::remove(job.folder / "saving");
}

}  // namespace

TEST_CASE("a worker that is killed after the elastic loop fails the job, once the others have finished") {
  running_job job{{}, "localhost:2"};
  const auto members = job.await_group(2);
  kill_rank_1_after_the_loop(job, members[1]);
  const auto result = job.result();
  CHECK(failure_of(result).starts_with("rank 1 "));
  CHECK_CONTAINS(failure_of(result), "after worker::elastic() had returned");
  CHECK(result_of(result, members[0]).ending == gw::fate::finished);
}

TEST_CASE("a worker that ends with its work may be killed after the elastic loop") {
  running_job job{{}, "localhost:2", std::vector<std::string>{"ends-with-work"}};
  const auto members = job.await_group(2);
  kill_rank_1_after_the_loop(job, members[1]);
  CHECK(failure_of(job.result()).empty());
}

TEST_CASE("an error after the elastic loop lets the others finish, even one that ends a job at once") {
  running_job job{{}, "localhost:2"};
  const auto members = job.await_group(2);
  job.tell(members[1], "refuse");
  job.folder.write("saving", "");
  job.folder.write("stop", "");
  await_warning(job, "the model cannot be saved");
  std::filesystem::remove(job.folder / "saving");
  const auto result = job.result();
  REQUIRE(failure_of(result) == "the model cannot be saved");
  CHECK(result.failure->code() == gw::errc::bad_input);
  CHECK(result_of(result, members[0]).ending == gw::fate::finished);
}

TEST_CASE("an external worker may call exit after the elastic loop, but fails the job if it is killed there") {
  const std::string ending = GENERATE("exits", "killed");
  const support::scratch folder;
  gw::driver job{{}, gw::secret::from_file(folder / "secret")};
  gw::detail::child_process worker{
      {.program = GANGWAY_BIN_DIR "/elastic_subject", .arguments = {folder.path(), "external", ending, job.address()}}};
  const auto result = job.wait(60s);
  REQUIRE(result);
  worker.wait(60s);
  if (ending == "exits") CHECK(failure_of(*result).empty());
  if (ending == "killed") CHECK_CONTAINS(failure_of(*result), "died after worker::elastic() had returned");
}

TEST_CASE("a preemption that ends a gang is not blamed on an error that the gang has survived") {
  running_job job{
      {.reset_limit = 1}, "localhost:1", running_job::script{"mkdir first && exit 3; echo restarted; exec sleep 600"}};
  const int agent = job.await_agent("localhost");
  job.await_lines("restarted");
  ::kill(agent, SIGTERM);
  const auto result = job.result();
  REQUIRE(result.failure);
  CHECK(gw::exit_status_for(*result.failure) == gw::exit_preempted);
  CHECK(failure_of(result).find("status 3") == std::string::npos);
}

TEST_CASE("a preemption that ends a group is not blamed on a crash that the group has survived") {
  running_job job{{.min_workers = 2, .reset_limit = 1}, "localhost:2"};
  ::kill(job.await_group(2)[1], SIGABRT);
  ::kill(job.await_group(2)[1], SIGTERM);
  const auto result = job.result();
  REQUIRE(result.failure);
  CHECK(gw::exit_status_for(*result.failure) == gw::exit_preempted);
}

TEST_CASE("a gang is restarted when no rank has printed for the progress timeout") {
  running_job job{{.progress_timeout = 1s, .job_failure_limit = 2},
                  "localhost:2",
                  running_job::script{"[ $RANK = 1 ] || echo waiting; exec sleep 600"}};
  CHECK_CONTAINS(await_warning(job, "no rank has printed").text("cause"), "rank 1");
  CHECK_CONTAINS(failure_of(job.result()), "no rank has printed");
  CHECK(job.events("worker_started").size() == 4);
}

TEST_CASE("one rank's output keeps a gang alive, even without line ends") {
  running_job job{{.progress_timeout = 2s},
                  "localhost:2",
                  running_job::script{"for i in $(seq 30); do [ $RANK = 1 ] || printf .; sleep 0.1; done"}};
  const auto result = job.result();
  CHECK(failure_of(result).empty());
  CHECK(result.resets == 0);
}

}  // namespace
