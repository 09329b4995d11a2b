// The elastic examples give the right result when their workers are killed or preempted in mid-run.
#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/launch/running_jobs.hpp>

#include "support/catch.hpp"
#include "support/running_program.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

gangway::command example(const std::string& name, std::vector<std::string> arguments = {}) {
  return {.program = GANGWAY_BIN_DIR "/example_" + name, .arguments = std::move(arguments)};
}

/// Holds the worker that prints `text`, and with it the whole job, until `open`. gated_output.cpp is the other half.
class output_gate {
 public:
  explicit output_gate(std::string text) : text_{std::move(text)} { REQUIRE(::flock(lock_.get(), LOCK_EX) == 0); }

  gangway::command example(const std::string& name, std::vector<std::string> arguments = {}) const {
    return {.program = GANGWAY_BIN_DIR "/gated_" + name,
            .arguments = std::move(arguments),
            .environment = {{"GATE_TEXT", text_}, {"GATE_FILE", file_}}};
  }

  void await_arrival(running_program& job) const { job.await_output(text_); }
  void open() const { REQUIRE(::flock(lock_.get(), LOCK_UN) == 0); }

 private:
  std::string text_;
  scratch folder_;
  std::string file_ = folder_.write("gate", "");
  gangway::detail::descriptor lock_{::open(file_.c_str(), O_RDONLY | O_CLOEXEC)};
};

std::string result_of(running_program& job, const char* prefix = "trained: ") {
  const bool succeeded = job.finish().success();
  const auto results = running_program::lines_with(job.output, prefix);
  INFO(job.transcript());
  REQUIRE(succeeded);
  REQUIRE(results.size() == 1);
  return results.front();
}

/// The result of a run with one worker and no faults.
const std::string& reference_model() {
  static const std::string model = [] {
    running_program job{example("elastic_training", {"localhost:1"})};
    return result_of(job);
  }();
  return model;
}

void kill_process_named_in(const std::string& line) { ::kill(pid_after(line, "process "), SIGKILL); }

/// The step from which a rank, such as "is rank 0 of", started for the second time.
long resumed_step(running_program& job, const char* rank) {
  return number_after(job.await_output(rank, 2), "from step ");
}

/// Returns once the driver has told every worker to leave at the next commit.
void await_all_leaving(const running_program& job) {
  const auto drivers = gangway::find_running_jobs(job.pid());
  REQUIRE(drivers.size() == 1);
  const auto is_leaving = [](const gangway::worker_status& worker) { return worker.state == "leaving"; };
  const gangway::deadline until = std::chrono::seconds{20};  // query_status throws once this has passed.
  while (!std::ranges::all_of(gangway::query_status(drivers[0].address, drivers[0].key, until).workers, is_leaving)) {
  }
}

}  // namespace

TEST_CASE("the network learns the spirals") { CHECK(number_after(reference_model(), "accuracy ") >= 99); }

TEST_CASE("training gives the same model when rank 0 is killed") {
  const output_gate gate{"step 100:"};
  running_program job{gate.example("elastic_training")};
  gate.await_arrival(job);
  kill_process_named_in(job.await_output("is rank 0 of 4"));
  gate.open();
  CHECK(result_of(job) == reference_model());
  CHECK(resumed_step(job, "is rank 0 of") >= 100);
}

TEST_CASE("training that is preempted resumes from its checkpoint, at another size") {
  const scratch folder;
  const output_gate gate{"step 100:"};
  running_program first{gate.example("elastic_training", {"localhost:2", folder.path()})};
  gate.await_arrival(first);
  first.signal(SIGTERM);
  await_all_leaving(first);
  gate.open();
  REQUIRE(first.finish().shell_code() == 143);

  running_program second{example("elastic_training", {"127.0.0.2:2,127.0.0.3:1", folder.path()})};
  CHECK(number_after(second.await_output("is rank 0 of 3"), "from step ") >= 100);
  CHECK(result_of(second) == reference_model());
}

TEST_CASE("the parameter server gives the same model when a server and a worker are killed") {
  const output_gate gate{"step 100:"};
  running_program job{gate.example("parameter_server")};
  gate.await_arrival(job);
  kill_process_named_in(job.await_output("is ps 0 of 2"));
  kill_process_named_in(job.await_output("is worker 0 of 3"));
  gate.open();
  CHECK(result_of(job) == reference_model());
  CHECK(resumed_step(job, "is ps 0 of") >= 99);
  CHECK(resumed_step(job, "is worker 0 of") >= 100);
}

TEST_CASE("the Jacobi solver matches one process to the bit when a worker is killed") {
  const output_gate unused{"never printed"};
  running_program alone{unused.example("jacobi", {"localhost:1"})};
  const std::string reference = result_of(alone, "solved: ");
  // By symmetry, each of the four edges contributes a quarter of its temperature.
  CHECK(reference.find("mean 0.250") != std::string::npos);

  const output_gate gate{"sweep 1000:"};
  running_program job{gate.example("jacobi")};
  gate.await_arrival(job);
  kill_process_named_in(job.await_output("is rank 2 of 4"));
  gate.open();
  CHECK(result_of(job, "solved: ") == reference);
  CHECK(number_after(job.await_output("is rank 0 of", 2), "from sweep ") == 1000);
}

TEST_CASE("the recommender learns, and gives the same model when a member is killed") {
  running_program alone{example("recommender", {"localhost:1"})};
  const std::string model = result_of(alone);
  CHECK_CONTAINS(model, "mean squared error 0.00");

  const output_gate gate{"step 900:"};
  running_program job{gate.example("recommender", {"localhost:3"})};
  gate.await_arrival(job);
  kill_process_named_in(job.await_output("is rank 1 of 3"));
  gate.open();
  CHECK(result_of(job) == model);
  CHECK(running_program::lines_with(job.output, "is rank 0 of").size() > 1);
}

TEST_CASE("the recommender keeps its shards when all members leave, and hold the only slots") {
  running_program alone{example("recommender", {"localhost:1"})};
  const output_gate gate{"step 500:"};
  running_program job{gate.example("recommender", {"localhost:3"})};
  gate.await_arrival(job);
  for (const char* rank : {"is rank 0 of 3", "is rank 1 of 3", "is rank 2 of 3"})
    ::kill(pid_after(job.await_output(rank), "process "), SIGTERM);
  await_all_leaving(job);
  gate.open();
  CHECK(result_of(job) == result_of(alone));
}

TEST_CASE("a user's discovery policy passes the conformance suite, and grows a job") {
  const auto result = gangway::detail::run_command(example("own_discovery"), std::chrono::minutes{2});
  INFO(result.errors);
  CHECK(result.status.success());
  CHECK(result.output.starts_with("the policy keeps the contract\n2 workers\n"));
  CHECK(result.output.ends_with("5 workers\nthe job has grown\n"));
}
