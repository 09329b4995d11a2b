// What an operator sees of a job: `status`, its live view, the metrics, and the exit status.

#include <csignal>
#include <filesystem>

#include <arpa/inet.h>
#include <sys/socket.h>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/launch/metrics.hpp>

#include "gangway_command.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

gangway::detail::descriptor connect_to_loopback(long port) {
  gangway::detail::descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port))};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  REQUIRE(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  return socket;
}

std::string http_answer(long port, std::string_view request) {
  const auto socket = connect_to_loopback(port);
  REQUIRE(::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL) == std::ssize(request));
  std::string answer;
  gangway::detail::for_each_block(
      socket, "the socket", [&](std::string_view block) { answer += block; }, std::chrono::minutes{1});
  return answer;
}

}  // namespace

TEST_CASE("status --watch shows each worker's output and the usage of its children, until the job ends") {
  // Rank 0's child keeps a CPU busy and holds 50 MB. Rank 1 only sleeps.
  running_program job{job_command({"-n", "2"}, shell(R"(
    [ $RANK = 1 ] && exec sleep 600
    awk 'BEGIN { s = "x"; while (length(s) < 5e7) s = s s; print "\033[1mloss 0.25\033[0m"; fflush(); while (1) {} }'
    exit 1)"))};
  job.await_output("loss");
  const std::string driver = std::to_string(job.pid());
  running_program watch{gangway_command({"status", "--pid", driver, "--watch", "--interval", "0.1", "--json"})};
  for (std::size_t update = 1;; ++update) {
    REQUIRE(update < 600);
    const auto report = gangway::detail::json_value::parse(watch.await_output("jobs", update), "status");
    const auto workers = report["jobs"].items().front()["workers"].items();
    CHECK(workers[0]["last_output"].text() == "loss 0.25");
    const std::string line = watch.await_output("jobs", update);
    if (line.find(R"("memory_bytes":null)") != line.npos || workers[0]["memory_bytes"].integer() < 50'000'000) continue;
    CHECK(line.find(R"("cpu_seconds":0.000)") > line.find(R"("rank":1)"));
    CHECK(workers[1]["memory_bytes"].integer() < 20'000'000);
    CHECK_CONTAINS(line, R"("last_output":"","output_age":null)");
    break;
  }
  const std::string table = run_to_end({"status", "--pid", driver}).output;
  CHECK_CONTAINS(table, "LAST OUTPUT");
  CHECK_CONTAINS(table, "  loss 0.25\n");
  job.signal(SIGTERM);
  require_exit(job, 143);
  require_exit(watch, 0);
}

TEST_CASE("--metrics serves a job's metrics on loopback, whatever other clients do") {
  running_program job{job_command({"-n", "2", "--metrics", "0"}, idle_worker)};
  const long port = number_after(job.await_error("serving metrics"), "http://127.0.0.1:");
  job.await_output("rank=", 2);
  std::vector<gangway::detail::descriptor> silent(20);
  for (auto& each : silent) each = connect_to_loopback(port);
  const std::string page = http_answer(port, "GET /metrics?a=b HTTP/1.1\r\nHost: localhost\r\n\r\n");
  CHECK(page.starts_with("HTTP/1.1 200 OK\r\nContent-Type: text/plain; version=0.0.4"));
  CHECK(number_after(page, "Content-Length: ") == static_cast<long>(page.size() - page.find("\r\n\r\n") - 4));
  CHECK_CONTAINS(page, "\ngangway_resets_total 0\n");
  CHECK_CONTAINS(page, "\ngangway_workers{role=\"worker\",state=\"running\"} 2\n");
  CHECK_CONTAINS(page, R"(gangway_worker_output_age_seconds{role="worker",rank="1",host="localhost",worker="2"} )");
  CHECK(http_answer(port, "HEAD /metrics HTTP/1.0\n\n").ends_with("\r\n\r\n"));
  CHECK(http_answer(port, "GET /other HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 404"));
  CHECK(http_answer(port, "POST /metrics HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 405"));
  CHECK(http_answer(port, "hello\n\n").starts_with("HTTP/1.1 400"));
  CHECK(http_answer(port, std::string(20'000, 'x')).starts_with("HTTP/1.1 431"));

  const auto second = run_to_end({"run", "--metrics", std::to_string(port), "true"});
  CHECK(second.status.shell_code() == 1);
  CHECK_CONTAINS(second.errors, "cannot serve metrics");
  job.signal(SIGINT);
  require_exit(job, 1);
}

TEST_CASE("--metrics applies to a graph job too") {
  const support::scratch folder;
  const std::string graph = folder / "graph";
  const std::string parts = folder / "parts";
  REQUIRE(run_to_end({"generate", "--dataset", graph, "--nodes", "100", "--edges", "100"}).status.success());
  REQUIRE(run_to_end({"partition", "--dataset", graph, "--parts", parts, "-k", "2"}).status.success());
  const auto cut = run_to_end({"cut", "--dataset", graph, "--parts", parts, "--metrics", "0"});
  CHECK(cut.status.success());
  CHECK_CONTAINS(cut.errors, "serving metrics at http://");
}

TEST_CASE("--metrics refuses what is not an address") {
  const auto result = run_to_end({"run", "--metrics", GENERATE("http", "70000", "localhost:", ":80"), "true"});
  CHECK(result.status.shell_code() == 2);
  CHECK_CONTAINS(result.errors, "PORT or ADDRESS:PORT");
}

TEST_CASE("a label stays text") {
  CHECK_CONTAINS(gangway::to_metrics({.workers = {{.role = "r", .host = "a\"} 1\n\\"}}}), R"(host="a\"} 1\n\\",)");
}

TEST_CASE("a job whose only host is preempted exits as preempted, and one that fails does not") {
  const bool is_preempted = GENERATE(true, false);
  running_program job{job_command({"--reset-limit", "0"}, idle_worker)};
  const pid_t worker = pid_after(job.await_output("rank=0"), "pid=");
  is_preempted ? ::kill(pid_after(job.await_event("agent_started"), R"("pid":)"), SIGTERM) : ::kill(worker, SIGKILL);
  require_exit(job, is_preempted ? 143 : 1);
}

TEST_CASE("a program that is missing for a while costs a running job nothing") {
  const scratch folder;
  std::filesystem::create_symlink(GANGWAY_BIN_DIR "/elastic_subject", folder / "train");
  running_program job{job_command({"-n", "2", "--min-np", "1", "--max-np", "2"}, {folder / "train", folder.path()})};
  job.await_output("has committed", 2);
  std::filesystem::rename(folder / "train", folder / "away");
  ::kill(pid_after(job.await_event("worker_started"), R"("pid":)"), SIGKILL);
  job.await_error("will try again", 4);  // With the kill, that is the host's failure limit.
  std::filesystem::rename(folder / "away", folder / "train");
  job.await_event("worker_started", 3);
  folder.write("stop", "");
  require_exit(job, 0);
}
