// Programs that use the library regroup in place.
#include <csignal>
#include <cstdint>

#include "gangway_command.hpp"
#include "support/scratch.hpp"

using namespace support;

TEST_CASE("under gangway run, survivors keep their processes and state, and the result is printed once") {
  // The subject runs until the file `stop` exists, so the kill always lands in mid-run.
  const scratch folder;
  running_program job{
      job_command({"-n", "3", "--min-np", "2", "--no-replace"}, {GANGWAY_BIN_DIR "/elastic_subject", folder.path()})};
  job.await_output("five commits", 3);
  ::kill(pid_after(job.await_event("worker_started"), R"("pid":)"), SIGKILL);
  job.await_event("worker_lost");
  // Workers that are slow to register are first announced as a gang, so the count of these events varies.
  for (int count = 2; number_after(job.await_event("generation_ready", count), R"("size":)") != 2;) ++count;
  for (const int rank : {0, 1}) {
    const std::string line = job.await_output(fmt::format("has committed in rank {}", rank), 2);
    CHECK(line.starts_with(fmt::format("[{}]<stdout>:", rank)));
  }
  folder.write("stop", "");
  require_exit(job, 0);
  CHECK(job.events_named("worker_started").size() == 3);
  CHECK(running_program::lines_with(job.output, "five commits").size() == 3);  // Nobody started from scratch.

  words results = running_program::lines_with(job.output, "");
  std::erase_if(results, [](const std::string& line) { return line.starts_with('['); });
  REQUIRE(results.size() == 1);
  const std::int64_t count = std::stoll(results.front());
  CHECK(results.front() == fmt::format("{} {}", count, count * (count - 1) / 2));
}

TEST_CASE("the progress timeout and the call timeout each end the wait for a stuck worker") {
  const auto [flag, cause] =
      GENERATE(std::pair{"--progress-timeout", "no commit for 8 s"}, std::pair{"--call-timeout", "allreduce"});
  const scratch folder;
  running_program job{job_command({"-n", "2", flag, "8"}, {GANGWAY_BIN_DIR "/elastic_subject", folder.path()})};
  job.await_output("five commits");
  const pid_t stuck = pid_after(job.await_event("worker_started"), R"("pid":)");
  const auto hang_file = folder.write(fmt::format("hang-{}", stuck), "");
  CHECK_CONTAINS(job.await_event("generation_revoked"), cause);
  remove(hang_file);
  folder.write("stop", "");
  require_exit(job, 0);
}
