#include <csignal>
#include <string>
#include <vector>

#include <gangway/core/detail/os/run_command.hpp>

#include "support/attempts.hpp"
#include "support/catch.hpp"
#include "support/running_program.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

gangway::command example(const std::string& name, std::vector<std::string> arguments = {}) {
  return {.program = GANGWAY_BIN_DIR "/example_" + name, .arguments = std::move(arguments)};
}

std::string result_of(running_program& job) {
  const bool succeeded = job.finish().success();
  const auto results = running_program::lines_with(job.output, "trained: ");
  INFO(job.transcript());
  REQUIRE(succeeded);
  REQUIRE(results.size() == 1);
  return results.front();
}

/// From one worker that nothing disturbs.
const std::string& reference_model() {
  static const std::string model = [] {
    running_program job{example("elastic_training", {"localhost:1"})};
    return result_of(job);
  }();
  return model;
}

void kill_named(const std::string& line) { ::kill(pid_after(line, "process "), SIGKILL); }

/// Whether a job that has ended took this place up again. If so, that must have been at `step` or later.
bool resumed(const running_program& job, const char* place, long step) {
  const auto starts = running_program::lines_with(job.output, place);
  if (starts.size() < 2) return false;
  CHECK(number_after(starts[1], "from step ") >= step);
  return true;
}

}  // namespace

TEST_CASE("the network learns the spirals") { CHECK(number_after(reference_model(), "accuracy ") >= 99); }

TEST_CASE("training gives the same model when rank 0 is killed") {
  repeat_until_it_counts([] {
    running_program job{example("elastic_training")};
    job.await_output("step 100:");
    kill_named(job.await_output("is rank 0 of 4"));
    CHECK(result_of(job) == reference_model());
    return resumed(job, "is rank 0 of", 100);
  });
}

TEST_CASE("training that is preempted resumes from its checkpoint, at another size") {
  repeat_until_it_counts([] {
    const scratch folder;
    running_program first{example("elastic_training", {"localhost:2", folder.path()})};
    first.await_output("step 100:");
    first.signal(SIGTERM);
    const int code = first.finish().shell_code();
    if (first.output.find("step 1500:") != std::string::npos) return false;
    REQUIRE(code == 1);

    running_program second{example("elastic_training", {"127.0.0.2:2,127.0.0.3:1", folder.path()})};
    CHECK(number_after(second.await_output("is rank 0 of 3"), "from step ") >= 100);
    CHECK(result_of(second) == reference_model());
    return true;
  });
}

TEST_CASE("the parameter server gives that model too, when a server and a worker are killed") {
  repeat_until_it_counts([] {
    running_program job{example("parameter_server")};
    job.await_output("step 100:");
    kill_named(job.await_output("is ps 0 of 2"));
    kill_named(job.await_output("is worker 0 of 3"));
    CHECK(result_of(job) == reference_model());
    return resumed(job, "is ps 0 of", 99) && resumed(job, "is worker 0 of", 100);
  });
}

TEST_CASE("the key-value service loses no entry when a member is killed") {
  repeat_until_it_counts([] {
    running_program job{example("key_value_service")};
    job.await_output("10000 written");
    kill_named(job.await_output("is rank 1 of 4"));
    const bool succeeded = job.finish().success();
    INFO(job.transcript());
    CHECK(succeeded);
    CHECK_CONTAINS(job.output, "50000 of 50000 answers were right");
    return running_program::lines_with(job.output, "is rank 0 of").size() > 1;
  });
}

TEST_CASE("a user's discovery policy passes the suite, and grows a job") {
  const auto result = gangway::detail::run_command(example("own_discovery"), std::chrono::minutes{2});
  INFO(result.errors);
  CHECK(result.status.success());
  CHECK(result.output.starts_with("the policy keeps the contract\n2 workers\n"));
  CHECK(result.output.ends_with("5 workers\nthe job has grown\n"));
}
