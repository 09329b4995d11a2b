// Failure limits, backoff, blacklisting and the elastic timeout.

#include <csignal>
#include <cstdlib>

#include "elastic/running_job.hpp"

namespace {

using behaviors = std::vector<std::string>;

TEST_CASE("a program that always throws ends the job, with its own error first") {
  running_job job{{.backoff = 1ms}, GENERATE("localhost:1", "127.0.0.1:2,127.0.0.2:2"), behaviors{"throws"}};
  const auto result = job.result();
  REQUIRE(result.failure);
  CHECK(result.failure->code() == gw::errc::job_failed);
  CHECK(failure_of(result).starts_with("the program's own error, in rank "));
  CHECK(result.output.empty());
}

TEST_CASE("commits do not reset the failure count of a program that always crashes") {
  running_job job{{.backoff = 1ms}, "localhost:2", behaviors{"crashes", "checkpoints"}};
  CHECK_CONTAINS(failure_of(job.result()), "exited with status 7");
}

TEST_CASE("an error that a replacement would only repeat ends the job at once") {
  running_job job{{}, "localhost:3", behaviors{"misuses"}};
  const auto result = job.result();
  REQUIRE(result.failure);
  CHECK(result.failure->code() == gw::errc::bad_input);
  CHECK(failure_of(result) == "line 3 is wrong");
  CHECK(job.events("worker_started").size() <= 3);
}

TEST_CASE("a host that keeps failing is retried with backoff and then blacklisted, and the job continues") {
  running_job job{
      {.backoff = 50ms, .host_failure_limit = 3}, "127.0.0.1:2,127.0.0.2:1", behaviors{"throws-on-127.0.0.2"}};
  const gw::event barred = job.await("host_barred");
  CHECK(barred.text("host") == "127.0.0.2");
  CHECK(barred.number("failures") == 3);
  job.await_lines("has committed");
  job.finish();
  const auto losses = job.events("worker_lost");
  REQUIRE(losses.size() == 3);
  CHECK(losses[1].time - losses[0].time >= 50ms);
  CHECK(losses[2].time - losses[1].time >= 200ms);
}

TEST_CASE("a blacklisted host returns after its cooldown") {
  running_job job{{.host_failure_limit = 1, .cooldown = gw::cooldown_range{1s, 1s}}, "127.0.0.1:1,127.0.0.2:1"};
  ::kill(job.await_group(2)[1], SIGKILL);
  job.await("host_barred");
  const int newcomer = job.await_group(2)[1];
  CHECK(result_of(job.finish(), newcomer).host == "127.0.0.2");
}

TEST_CASE("kills with commits between them never blacklist a host") {
  running_job job{{.host_failure_limit = 2, .job_failure_limit = 2}, "localhost:2"};
  for (int kills = 0; kills < 6; ++kills) ::kill(job.await_group(2)[kills % 2], SIGKILL);
  job.await_group(2);
  CHECK(job.finish().resets == 6);
}

TEST_CASE("a job waits for enough workers until the elastic timeout") {
  running_job job{{.min_workers = 3, .elastic_timeout = 300ms}, "localhost:2"};
  CHECK_CONTAINS(failure_of(job.result()), "needs 3 workers, and has only");
}

TEST_CASE("a replacement that ends without joining does not leave the job waiting for ever") {
  running_job job{{.elastic_timeout = 8s}, "localhost:1"};
  const int only = job.await_group(1).front();
  job.folder.write("return", "");
  ::kill(only, SIGKILL);
  CHECK_CONTAINS(failure_of(job.result()), "needs 1 worker,");
}

TEST_CASE("HOROVOD_ELASTIC_TIMEOUT sets the default") {
  ::setenv("HOROVOD_ELASTIC_TIMEOUT", " 1.5\r\n", 1);
  CHECK(gw::job_options{}.elastic_timeout == 1500ms);
  for (const char* wrong : {"soon", "0", "-1", "nan", "5 s"}) {
    ::setenv("HOROVOD_ELASTIC_TIMEOUT", wrong, 1);
    CHECK_CONTAINS(support::error_of([] { return gw::job_options{}; }).what(), "HOROVOD_ELASTIC_TIMEOUT");
  }
  ::unsetenv("HOROVOD_ELASTIC_TIMEOUT");
  CHECK(gw::job_options{}.elastic_timeout == 600s);
}

TEST_CASE("a failure of the first discovery poll ends the job") {
  CHECK_CONTAINS(failure_of(running_job({}, "localhost:many").result()), "localhost:many");
}

}  // namespace
