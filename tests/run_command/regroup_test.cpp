// Programs that use the library regroup in place.
#include <csignal>

#include "gangway_command.hpp"
#include "support/attempts.hpp"
#include "support/scratch.hpp"

using namespace support;

TEST_CASE("under gangway run, survivors keep their processes and the result comes once") {
  repeat_until_it_counts([] {
    running_program job{
        job_of({"-n", "3", "--min-np", "2", "--no-replace"}, {GANGWAY_BIN_DIR "/example_elastic_training"})};
    const auto pid_of = [&](const char* place) { return pid_after(job.await_output(place), "process "); };
    const std::array first{pid_of("rank 0 of 3"), pid_of("rank 1 of 3"), pid_of("rank 2 of 3")};
    job.await_output("[0]<stdout>:step 100:");
    ::kill(first[0], SIGKILL);
    require_exit(job, 0);
    if (running_program::lines_with(job.output, "rank 0 of 2").empty()) return false;
    const std::array second{pid_of("rank 0 of 2"), pid_of("rank 1 of 2")};
    CHECK(std::ranges::is_permutation(second, std::array{first[1], first[2]}));
    CHECK(number_after(job.await_output("rank 0 of 2"), "from step ") >= 100);
    CHECK(job.await_output("rank 0 of 2").starts_with("[0]<stdout>:"));
    CHECK(job.events_named("worker_started").size() == 3);
    const auto results = running_program::lines_with(job.output, "trained: ");
    REQUIRE(results.size() == 1);
    CHECK(results.front().starts_with("trained: "));
    return true;
  });
}

TEST_CASE("the progress timeout and the call timeout each end the wait for a stuck worker") {
  const auto [flag, cause] =
      GENERATE(std::pair{"--progress-timeout", "no commit for 8 s"}, std::pair{"--call-timeout", "allreduce"});
  const scratch folder;
  running_program job{job_of({"-n", "2", flag, "8"}, {GANGWAY_BIN_DIR "/elastic_subject", folder.path()})};
  job.await_output("five commits");
  const pid_t stuck = pid_after(job.await_event("worker_started"), R"("pid":)");
  const auto order = folder.write(fmt::format("hang-{}", stuck), "");
  CHECK_CONTAINS(job.await_event("generation_revoked"), cause);
  remove(order);
  folder.write("stop", "");
  require_exit(job, 0);
}
