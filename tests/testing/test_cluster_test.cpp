#include <future>
#include <set>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/testing/test_cluster.hpp>
#include <gangway/transport/tcp.hpp>

#include "support/catch.hpp"
#include "support/processes.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using gw::task_id;
using gw::testing::task_context;
using gw::testing::task_function;
using gw::testing::test_cluster;
using support::error_of;

namespace {

const std::vector<gw::testing::test_role> usual_roles{{"chief", 1}, {"worker", 2}, {"ps", 1}};
const task_id worker_0{"worker", 0};
const task_id worker_1{"worker", 1};

asio::ip::tcp::endpoint loopback(std::uint16_t port) { return {asio::ip::address_v4::loopback(), port}; }

const task_function introduce{"introduce", [](task_context& task) {
                                const auto config = gw::tf_config::from_environment();
                                CHECK(config.cluster == task.config().cluster);
                                std::cout << "out " << task.id().index << '\n';
                                std::cerr << "err";
                                return config.task->name() + task.argument();
                              }};

const task_function serve{"serve", [](task_context& task) {
                            asio::io_context context;
                            const asio::ip::tcp::acceptor listening{context, loopback(task.port())};
                            task.store().set(fmt::format("{} up {}", task.id().name(), task.restarts()), "");
                            REQUIRE(task.wait_for_stop(10min));
                          }};

const task_function add_ranks{"add ranks", [](task_context& task) {
                                std::vector<std::string> roles;
                                for (const auto role : gw::detail::words_of(task.argument())) roles.emplace_back(role);
                                if (!roles.empty() && std::ranges::count(roles, task.id().job) == 0) return -1;
                                auto group = task.form_group<gw::transport::tcp>(roles);
                                std::array total{group.rank()};
                                group.allreduce(total, gw::sum);
                                return 100 * group.rank() + total[0];
                              }};

const task_function step_together{"step together", [](task_context& task) {
                                    for (int round = 1; round <= 5; ++round) {
                                      task.store().add("steps", 1);
                                      task.barrier();
                                      CHECK(task.store().add("steps", 0) == 4 * round);
                                      task.barrier();
                                    }
                                  }};

const task_function notice_a_loss{"notice a loss", [](task_context& task) {
                                    auto group = task.form_group<gw::transport::tcp>();
                                    task.store().set(task.id().name(), "formed");
                                    if (task.id() == worker_1) task.wait_for_stop(10min);
                                    return error_of([&] { group.barrier(); }).rank().value();
                                  }};

const task_function crash_twice{"crash twice", [](task_context& task) {
                                  if (task.id() == worker_1 && task.restarts() == 0) std::abort();
                                  if (task.id() == worker_1 && task.restarts() == 1) throw std::runtime_error{"again"};
                                  task.barrier();
                                  return task.restarts();
                                }};

const task_function start_a_sleeper{
    "start a sleeper", [](task_context& /*task*/) {
      static const gw::detail::child_process sleeper{
          {.program = "sleep", .arguments = {"600"}, .own_group = false, .orphan_signal = 0}};
      return sleeper.pid();
    }};

/// Worker 1 fails in the way that the argument names.
const task_function misbehave{"misbehave", [](task_context& task) {
                                const std::string& how = task.argument();
                                if (task.id() != worker_1) return;
                                std::puts("last output");
                                CHECK((how.starts_with("check") ? 2 + 2 : 5) == 5);
                                REQUIRE(how != "require");
                                if (how == "throw") throw std::runtime_error{"out of memory"};
                                if (how == "signal") std::raise(SIGUSR1);
                                if (how == "exit") std::_Exit(0);
                                if (how == "section") {
                                  SECTION("only") {}
                                }
                                if (how == "generate") CHECK(GENERATE(1, 2) == 1);
                                task.store().set("went on", "");
                                if (how == "check and hang") ::pause();
                              }};

const task_function miss_the_barrier{"miss the barrier", [](task_context& task) {
                                       if (task.id() == worker_0) task.barrier();
                                     }};

const task_function wait_for_the_ps{"wait for the ps", [](task_context& task) {
                                      const gw::error late = error_of([&] { task.barrier({"ps", "worker"}, 10ms); });
                                      CHECK(late.code() == gw::errc::timed_out);
                                      return std::string{late.what()};
                                    }};

const task_function hang{"hang", [](task_context& task) {
                           task.store().set("hanging", "");
                           ::pause();
                         }};

/// Runs one of this program's hidden test cases in a separate process.
gw::command_result run_test_case(const std::string& name, const std::string& how = {}) {
  auto again = gw::this_program();
  again.arguments = {name};
  again.environment["HOW"] = how;
  return gw::detail::run_command(again, 120s);
}

}  // namespace

TEST_CASE("tasks are alive until killed, and again as soon as they are started") {
  test_cluster cluster{usual_roles};
  REQUIRE(cluster.spec().tasks().size() == 4);
  for (const auto& task : cluster.spec().tasks()) CHECK(cluster.check_alive(task.name()));
  CHECK(error_of([&] { cluster.check_alive("/job:worker/replica:0/task:2"); }).code() == gw::errc::invalid_argument);
  CHECK_CONTAINS(error_of([&] { cluster.start_task(worker_0); }).what(), "already alive");
  CHECK_CONTAINS(error_of([&] { cluster.start(); }).what(), "already started");

  const pid_t first = cluster.pid(worker_0);
  cluster.kill_task(worker_0);
  CHECK(support::ends(first, 0s));
  CHECK_FALSE(cluster.check_alive("/job:worker/replica:0/task:0"));
  CHECK(cluster.check_alive(worker_1));
  CHECK_CONTAINS(error_of([&] { cluster.kill_task(worker_0); }).what(), "not alive");
  cluster.start_task(worker_0);
  CHECK(cluster.check_alive("/job:worker/replica:0/task:0"));

  cluster.stop();
  for (const auto& task : cluster.spec().tasks()) CHECK_FALSE(cluster.check_alive(task));
  CHECK_CONTAINS(error_of([&] { cluster.start_task(worker_0); }).what(), "stopped");
  cluster.stop();
  cluster.start();
  CHECK(cluster.check_alive(worker_1));
}

TEST_CASE("an invalid cluster is refused") {
  CHECK_THROWS_AS(test_cluster({{"chief", 2}}), gw::error);
  CHECK_THROWS_AS(test_cluster({{"my-role", 1}}), gw::error);
  CHECK_CONTAINS(error_of([] { test_cluster{{{"worker", 1, "unregistered"}}}; }).what(), "unregistered");
}

TEST_CASE("twenty clusters at once never collide on a port") {
  std::vector<std::future<std::unique_ptr<test_cluster>>> starting(20);
  for (auto& each : starting) {
    each = std::async(std::launch::async, [] {
      auto cluster = std::make_unique<test_cluster>(usual_roles);
      for (const auto& task : cluster->launch(serve)) cluster->store().get(task.name() + " up 0", 120s).value();
      return cluster;
    });
  }
  std::vector<std::unique_ptr<test_cluster>> clusters;
  std::set<std::string> addresses;
  for (auto& each : starting) {
    auto& cluster = *clusters.emplace_back(each.get());
    for (const auto& task : cluster.spec().tasks()) addresses.insert(cluster.spec().task_address(task));
  }
  CHECK(addresses.size() == 80);
}

TEST_CASE("a killed server refuses connections, and comes back at the same address") {
  test_cluster cluster{{{"ps", 1, serve}, {"worker", 1}}};
  const task_id ps{"ps", 0};
  const auto accepts = [&] {
    asio::io_context context;
    asio::ip::tcp::socket socket{context};
    std::error_code refused;
    const auto port = std::stoi(cluster.spec().task_address(ps).substr(sizeof "127.0.0.1"));
    return !socket.connect(loopback(static_cast<std::uint16_t>(port)), refused);
  };
  REQUIRE(cluster.store().get(ps.name() + " up 0", 60s));
  CHECK(accepts());
  CHECK(cluster.run(introduce).size() == 1);
  cluster.kill_task(ps);
  CHECK_FALSE(accepts());
  cluster.start_task(ps);
  REQUIRE(cluster.store().get(ps.name() + " up 1", 60s));
  CHECK(accepts());
}

TEST_CASE("a function runs in every task, and returns each one's result and output") {
  test_cluster cluster{usual_roles};
  for (const std::string& argument : {std::string{"!"}, std::string(1 << 20, 'x')}) {
    const auto results = cluster.run("introduce", argument);
    REQUIRE(results.size() == 4);
    for (const auto& [task, result] : results) {
      CHECK((result.value == task.name() + argument));
      CHECK(result.output == fmt::format("out {}\nerr", task.index));
    }
  }
  CHECK(cluster.run(introduce, "", "worker").size() == 2);
}

TEST_CASE("tasks synchronize at a barrier and form groups") {
  test_cluster cluster{usual_roles};
  CHECK(cluster.run(step_together).size() == 4);
  CHECK(cluster.run(add_ranks).at({"ps", 0}).value == "306");
  CHECK(cluster.run(add_ranks, "chief worker").at(worker_1).value == "203");

  cluster.launch(notice_a_loss);
  for (const auto& task : cluster.spec().tasks()) REQUIRE(cluster.store().get(task.name(), 60s));
  cluster.kill_task(worker_1);
  const auto results = cluster.join();
  CHECK(results.at(worker_1).killed);
  CHECK(results.at(worker_0).value == "2");
  CHECK(cluster.run(add_ranks).at({"ps", 0}).value == "203");
}

TEST_CASE("a frozen task does nothing until it is thawed") {
  test_cluster cluster{{{"worker", 2}}};
  cluster.freeze(worker_0);
  CHECK_CONTAINS(gw::detail::read_file(fmt::format("/proc/{}/status", cluster.pid(worker_0))), "T (stopped)");
  CHECK_FALSE(cluster.check_alive(worker_0));
  cluster.launch(serve);
  CHECK(cluster.store().get(worker_1.name() + " up 0", 60s));
  CHECK_FALSE(cluster.store().get(worker_0.name() + " up 0", 20ms));
  cluster.thaw(worker_0);
  CHECK(cluster.check_alive(worker_0));
  CHECK(cluster.store().get(worker_0.name() + " up 0", 60s));
  CHECK_THROWS_AS(cluster.thaw(worker_0), gw::error);
  cluster.freeze(worker_1);
}

TEST_CASE("a task is restarted automatically, up to a limit") {
  test_cluster cluster{{{"worker", 2}}, {.max_restarts = 3}};
  CHECK(cluster.run(crash_twice).at(worker_1).value == "2");
  cluster.kill_task(worker_1);
  CHECK(cluster.check_alive(worker_1));
  cluster.kill_task(worker_1);
  CHECK_FALSE(cluster.check_alive(worker_1));
}

TEST_CASE("a barrier and a join that time out name the missing task") {
  test_cluster cluster{{{"ps", 1, serve}, {"worker", 1}}};
  cluster.launch(wait_for_the_ps);
  CHECK_CONTAINS(error_of([&] { cluster.join("ps", 10ms); }).what(), "/job:ps/replica:0/task:0 did not finish");
  const std::string message = cluster.join("worker").at(worker_0).value;
  CHECK_CONTAINS(message, "/job:ps/replica:0/task:0 did not reach");
  CHECK(message.find(worker_0.name() + " did not") == std::string::npos);
}

TEST_CASE("a join that times out names a dead task before the one that waits") {
  test_cluster cluster{{{"worker", 2, serve}}};
  cluster.kill_task(worker_1);
  const std::string message = error_of([&] { cluster.join("worker", 10ms); }).what();
  CHECK(message.starts_with(worker_1.name() + " was killed by the test"));
  CHECK_CONTAINS(message, worker_0.name() + " did not finish in time, and may be waiting for a task above");
}

TEST_CASE("stopping kills a function that will not return, and does not restart it") {
  test_cluster cluster{{{"worker", 1, hang}}, {.grace_period = 0s, .max_restarts = 5}};
  REQUIRE(cluster.store().get("hanging", 60s));
  cluster.stop();
  CHECK(cluster.join().at(worker_0).killed);
}

TEST_CASE("tolerated failures are returned as results, and do not leave other tasks waiting") {
  test_cluster cluster{{{"worker", 2}}, {.tolerate_failures = true}};
  auto results = cluster.run(misbehave, "throw");
  CHECK(results.at(worker_1).failure == "threw: out of memory");
  CHECK_FALSE(results.at(worker_0).failure);
  cluster.start_task(worker_1);
  results = cluster.run(miss_the_barrier);
  CHECK_CONTAINS(results.at(worker_0).failure.value(), "task:1 ended without reaching the barrier");
  CHECK(cluster.failures().size() == 2);
}

TEST_CASE("a test with a misbehaving task", "[.]") {
  const char* given = std::getenv("HOW");
  const std::string how = given == nullptr ? "" : given;
  const bool hangs = how == "check and hang";
  test_cluster cluster{{{"worker", 2}},
                       {.grace_period = hangs ? 0s : 60s, .max_restarts = how == "require", .echo_output = true}};
  if (!hangs) cluster.run(misbehave, how);
  if (hangs) cluster.launch(misbehave, how);
  if (hangs) cluster.store().get("went on", 60s);
  if (how != "kill the test") return;
  fmt::print("pids: ");
  for (const auto& [task, result] : cluster.run(start_a_sleeper)) fmt::print("{} {} ", cluster.pid(task), result.value);
  std::fflush(stdout);
  cluster.freeze(worker_0);
  std::raise(SIGKILL);
}

TEST_CASE("an assertion, exception, signal or exit in a task fails the test") {
  const auto passing = run_test_case("a test with a misbehaving task");
  CHECK(passing.status.success());
  CHECK(passing.errors == "[worker-1]: last output\n");
  const std::map<std::string, std::string> reports{{"check", "4 == 5"},
                                                   {"check and hang", "4 == 5"},
                                                   {"require", "REQUIRE( how != \"require\" )"},
                                                   {"throw", "out of memory"},
                                                   {"signal", "killed by signal 10"},
                                                   {"exit", "exited with status 0"},
                                                   {"section", "SECTION and GENERATE do not work"},
                                                   {"generate", "SECTION and GENERATE do not work"}};
  for (const auto& [how, report] : reports) {
    const auto failing = run_test_case("a test with a misbehaving task", how);
    CHECK(failing.status.code != 0);
    CHECK_CONTAINS(failing.output, "/job:worker/replica:0/task:1");
    CHECK_CONTAINS(failing.output, report);
    CHECK_CONTAINS(failing.output, "last output");
  }
}

TEST_CASE("nothing is left when the test's own process is killed") {
  const auto killed = run_test_case("a test with a misbehaving task", "kill the test");
  CHECK(killed.status.signal == SIGKILL);
  const auto pids = gw::detail::words_of(std::string_view{killed.output}.substr(killed.output.find("pids:") + 5));
  REQUIRE(pids.size() == 4);
  for (const auto pid : pids) CHECK(support::ends(gw::detail::parse_integer<pid_t>(pid).value()));
}
