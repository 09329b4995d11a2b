// A test of an elastic job as a user would write it: the driver runs in the test, and each worker is a task.
#include <algorithm>
#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/testing/test_cluster.hpp>
#include <gangway/transport/automatic.hpp>

#include "../../examples/recommender.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;
using namespace recommender;
using namespace std::chrono_literals;

/// The same training with no table, group or state.
std::string train_in_one_process(int steps) {
  std::vector<embedding> rows(users + items);
  for (std::int64_t key = 0; key < users + items; ++key) rows[key] = initial_row(key);
  std::int64_t error = 0;
  for (std::int64_t first = 0; first < steps * batch_size; first += batch_size) {
    const std::vector<embedding> before = rows;
    error = 0;
    for (std::int64_t index = first; index < first + batch_size; ++index) {
      const rating given = rating_at(index);
      embedding user = before[given.user], item = before[given.item];
      error += replace_by_steps(user, item, given);
      add_step(rows[given.user], user);
      add_step(rows[given.item], item);
    }
  }
  std::uint64_t checksum = 0;
  for (std::int64_t key = 0; key < users + items; ++key) checksum += checksum_of(key, rows[key]);
  return summary(error, checksum);
}

/// A task's role is the name of its host, which has a checkpoint folder of its own. Each step waits for the test's
/// order before it commits, so that a fault finds changes to roll back.
void train(gw::testing::task_context& task) {
  auto& store = task.store();
  const std::string host = task.id().job;
  gw::worker worker{
      gw::any_transport::of<gw::transport::automatic>(),
      {.address = *store.get("driver", 0s), .secret = gw::secret{*store.get("secret", 0s)}, .host = host}};
  store.set("admitted " + host, "");
  gw::state<progress> state{{gw::work_items{INT64_MAX}}, {.folder = std::filesystem::path{task.argument()} / host}};
  table rows{{.shards = 32, .rows = users + items}, initial_row};
  const auto work = [&](gw::process_group& group) {
    std::string hosts;
    for (const gw::member& each : group.roster()) hosts += each.host;
    std::ranges::sort(hosts);
    for (std::string order; order != "finish"; state.commit()) {
      train_step(group, rows, *state);
      group.barrier();
      store.set(fmt::format("reached {}", state.commits() + 1), hosts);
      order = store.get(fmt::format("order {}", state.commits() + 1), 2min).value();
      if (order.starts_with("leave:") && order.find(host, 6) != std::string::npos) worker.leave();
      if (order == "stop") worker.cancel();
    }
    worker.publish(describe(group, rows, *state));
  };
  try {
    worker.elastic(state, rows, work);
  } catch (const gw::error&) {
    if (!worker.was_dismissed()) throw;
  }
}

const gw::testing::task_function training{"train the recommender", train};

struct recommender_job {
  std::atomic<int> setbacks = 0;
  gw::testing::test_cluster cluster{{{"a", 2}, {"b", 2}, {"c", 1}, {"d", 2}, {"e", 1}, {"f", 1}, {"g", 1}}};
  const support::scratch folder;
  std::optional<gw::driver> driver;
  int step = 1;  ///< The one that waits for its order.

  void start_driver(int workers) {
    const auto count = [this](const gw::event& what) { setbacks += what.name == "shards_lost" ? 1 : 0; };
    driver.emplace(gw::job_options{.start_workers = workers, .on_event = count});
    cluster.store().set("driver", driver->address());
    cluster.store().set("secret", driver->secret().reveal());
  }

  void add(const std::string& host) {
    cluster.launch(training, folder.path(), host);
    REQUIRE(cluster.store().get("admitted " + host, 2min));
  }

  void order(const std::string& what) { cluster.store().set(fmt::format("order {}", step++), what); }

  /// Lets the job go on until its members are on these hosts, a letter for each.
  void run_until_on(const std::string& hosts) {
    const gw::deadline until = 2min;
    while (cluster.store().get(fmt::format("reached {}", step), until).value() != hosts) {
      REQUIRE(!until.passed());
      order("go");
    }
  }
};

}  // namespace

TEST_CASE("the recommender matches one process to the bit, whatever happens to its hosts") {
  recommender_job job;
  job.start_driver(5);
  for (const char* host : {"a", "b", "c"}) job.add(host);
  job.run_until_on("aabbc");
  job.order("go");
  job.run_until_on("aabbc");

  job.cluster.kill_task({"a", 1});
  job.run_until_on("abbc");
  job.cluster.kill_task({"c", 0});
  job.run_until_on("abb");

  job.add("d");
  job.run_until_on("abbdd");

  job.cluster.kill_task({"b", 0});
  job.cluster.kill_task({"b", 1});
  job.run_until_on("add");

  for (const char* host : {"e", "f", "g"}) job.add(host);
  job.order("leave:ad");
  job.run_until_on("efg");
  job.order("go");
  job.run_until_on("efg");

  // The job is stopped, and resumes with two of its three folders and four workers.
  job.driver->cancel();
  job.order("stop");
  for (const char* host : {"a", "d", "e", "f", "g"}) job.cluster.join(host);
  --job.step;
  job.order("go");
  for (const char* host : {"a", "b", "c", "d", "g"}) std::filesystem::remove_all(job.folder / host);
  job.start_driver(4);
  for (const char* host : {"d", "e", "f"}) job.add(host);
  job.run_until_on("ddef");

  const int steps = job.step;
  job.order("finish");
  const auto result = job.driver->wait(2min);
  REQUIRE(result);
  CHECK(result->output == train_in_one_process(steps));
  CHECK(result->generations.front().first_commit + 2 >= static_cast<std::uint64_t>(steps));
  CHECK(job.setbacks == 0);
  for (const char* host : {"d", "e", "f"}) job.cluster.join(host);
}
