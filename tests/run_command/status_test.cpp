// `gangway status` for one job.
#include <csignal>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/run_command.hpp>

#include "gangway_command.hpp"
#include "support/scratch.hpp"

using namespace support;
using gangway::detail::json_value;

TEST_CASE("status shows a job's workers and events") {
  running_program job{job_command({"-H", "127.0.0.2,127.0.0.3"}, idle_worker)};
  const std::array pids{pid_after(job.await_output("rank=0"), "pid="), pid_after(job.await_output("rank=1"), "pid=")};
  job.await_event("generation_ready");
  const std::string driver = std::to_string(job.pid());

  const auto report = json_value::parse(run_to_end({"status", "--pid", driver, "--json"}).output, "status");
  REQUIRE(report["jobs"].items().size() == 1);
  const json_value found = report["jobs"].items().front();
  CHECK(found["pid"].integer() == job.pid());
  CHECK(found["resets"].integer() == 0);
  CHECK_CONTAINS(found["command"].text(), "gangway run ");
  CHECK(found["events"].items().back()["event"].text() == "generation_ready");
  const auto workers = found["workers"].items();
  REQUIRE(workers.size() == 2);
  for (const int rank : {0, 1}) {
    CHECK(workers[rank]["rank"].integer() == rank);
    CHECK(workers[rank]["pid"].integer() == pids[rank]);
    CHECK(workers[rank]["host"].text() == fmt::format("127.0.0.{}", rank + 2));
    CHECK(workers[rank]["state"].text() == "running");
  }

  const std::string text = run_to_end({"status", "--pid", driver}).output;
  CHECK(text.starts_with("Job " + driver));
  CHECK_CONTAINS(text, fmt::format("worker  1     127.0.0.3  {}", pids[1]));
  CHECK_CONTAINS(text, " generation_ready generation=1 size=2");
}

TEST_CASE("status by address needs the job's secret") {
  const scratch folder;
  auto command = job_command({}, shell(R"(cp "$GANGWAY_SECRET_FILE" right; echo "$GANGWAY_DRIVER"; exec sleep 600)"));
  command.folder = folder.path();
  running_program job{command};
  const std::string line = job.await_output("<stdout>:");
  const auto status_with = [&](const std::filesystem::path& secret) {
    auto query = gangway_command({"status", "--address", line.substr(line.find(':') + 1)});
    query.environment["GANGWAY_SECRET_FILE"] = secret;
    return gangway::detail::run_command(query, std::chrono::minutes{1});
  };
  CHECK_CONTAINS(status_with(folder / "right").output, "worker  0     localhost");
  const auto refused = status_with(folder / "another");
  CHECK(refused.status.shell_code() == 1);
  CHECK(refused.output.empty());
  CHECK_CONTAINS(refused.errors, "secret mismatch");
}

TEST_CASE("status fails for a process that is not a driver") {
  const auto result = run_to_end({"status", "--pid", std::to_string(::getpid())});
  CHECK(result.status.shell_code() == 1);
  CHECK_CONTAINS(result.errors, "is not the driver of any of your jobs");
}
