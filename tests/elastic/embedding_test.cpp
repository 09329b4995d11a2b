// Drivers and workers that are embedded in this process.

#include <atomic>
#include <future>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/discovery/callable.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;
using support::error_of;

const auto transport = gw::any_transport::of<gw::transport::inproc>();

gw::join_options options_for(const gw::driver& job) { return {.address = job.address(), .secret = job.secret()}; }

/// Adds up 0 to 999 in a hundred commits, and calls `after_commit` after each.
void add_up(gw::worker& worker, const std::function<void(gw::process_group&, std::uint64_t)>& after_commit) {
  struct progress {
    gw::work_items items{1000};
    std::int64_t sum = 0;
  };
  gw::state<progress> state;
  worker.elastic(state, [&](gw::process_group& group) {
    while (!state->items.done()) {
      std::array<std::int64_t, 1> found{};
      for (const auto item : state->items.take(group, 10)) found[0] += item;
      group.allreduce(found, gw::sum);
      state->sum += found[0];
      state.commit();
      after_commit(group, state.commits());
    }
    worker.publish(std::to_string(state->sum));
  });
}

TEST_CASE("external workers join a driver by its address, and the job finishes without one that cancels") {
  gw::driver job{{.start_workers = 3}};
  const auto run_worker = [&] {
    gw::worker self{transport, options_for(job)};
    add_up(self, [&](gw::process_group& group, std::uint64_t commits) {
      if (group.size() == 3 && group.rank() == 0 && commits == 40) self.cancel();
    });
  };
  std::array workers{std::async(std::launch::async, run_worker), std::async(std::launch::async, run_worker),
                     std::async(std::launch::async, run_worker)};
  const auto result = job.wait(60s);
  REQUIRE(result);
  CHECK(result->output == "499500");
  CHECK(result->resets == 1);
  int cancelled = 0;
  for (auto& each : workers) {
    try {
      each.get();
    } catch (const gw::error& thrown) {
      CHECK(thrown.code() == gw::errc::revoked);
      ++cancelled;
    }
  }
  CHECK(cancelled == 1);
}

TEST_CASE("cancelling a job unblocks an external worker that waits for a group") {
  gw::driver job{{.min_workers = 2}};
  gw::worker external{transport, options_for(job)};
  auto waiting = std::async(std::launch::async, [&] { external.elastic([](gw::process_group& /*group*/) {}); });
  const auto status = gw::query_status(job.address(), job.secret(), 30s);
  REQUIRE(status.workers.size() == 1);
  CHECK(status.workers[0].pid == ::getpid());
  CHECK(status.recent_events.back().name == "worker_started");
  CHECK_FALSE(job.wait(0s));
  job.cancel();
  CHECK(error_of([&] { waiting.get(); }).code() == gw::errc::revoked);
  CHECK(job.wait(60s)->failure->code() == gw::errc::revoked);
}

TEST_CASE("an external worker is told why it is rejected") {
  const gw::driver job{{}};
  auto options = options_for(job);
  const auto refusal = [&] { return error_of([&] { return gw::worker{transport, options}; }); };
  SECTION("a wrong secret") {
    options.secret = gw::secret::random();
    CHECK(refusal().code() == gw::errc::unauthorized);
    CHECK_CONTAINS(refusal().what(), "authentication failed with the driver at " + job.address() + ": secret mismatch");
    CHECK(error_of([&] { gw::query_status(options.address, options.secret, 30s); }).code() == gw::errc::unauthorized);
  }
  SECTION("no such role") {
    options.role = "cook";
    CHECK_CONTAINS(refusal().what(), "has no role");
  }
  SECTION("an address without a port") {
    options.address = "localhost";
    CHECK_CONTAINS(refusal().what(), "HOST:PORT");
  }
  CHECK(job.status().workers.empty());
}

TEST_CASE("options that can never work are refused") {
  const auto refusal = [](const gw::job_options& options) {
    return std::string{error_of([&] { return gw::driver{options}; }).what()};
  };
  CHECK_CONTAINS(refusal({.min_workers = 0}), "at least 1");
  CHECK_CONTAINS(refusal({.min_workers = 3, .max_workers = 2}), "under the minimum");
  CHECK_CONTAINS(refusal({.min_workers = 5, .max_workers = 7, .size_multiple = 4}), "multiple");
  CHECK_CONTAINS(refusal({.roles = {{.name = "ps"}, {.name = "ps"}}}), "two roles");
  CHECK_CONTAINS(refusal({.roles = {{.name = "a role"}}}), "a letter");
  CHECK_CONTAINS(refusal({.roles = {{.auxiliary = true}}}), "not auxiliary");
  CHECK_CONTAINS(refusal({.min_workers = 4, .roles = {{.name = "ps"}}}), "its own sizes");
  CHECK_CONTAINS(refusal({.heartbeat_timeout = 0s}), "heartbeat_timeout");
  CHECK_CONTAINS(refusal({.cooldown = gw::cooldown_range{2s, 1s}}), "cooldown");
}

TEST_CASE("roles that share a checkpoint folder each resume from their own checkpoint") {
  const support::scratch folder;
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{
      gw::discovery::fixed{"localhost:2"}, {.roles = {{.name = "ps", .max_workers = 1}, {.max_workers = 1}}}};
  std::atomic<int> of_ps = 0, of_worker = 0;
  for (int run = 0; run < 2; ++run) {
    const auto result = job.execute([&](gw::worker& worker) {
      gw::state<int> total{0, {.folder = folder.path()}};
      const bool is_ps = worker.role() == "ps";
      worker.elastic(total, [&](gw::process_group& /*group*/) {
        (is_ps ? of_ps : of_worker) = *total += is_ps ? 1000 : 1;
        total.checkpoint();
      });
    });
    REQUIRE_FALSE(result.failure);
  }
  CHECK(of_ps == 2000);
  CHECK(of_worker == 2);
  CHECK(exists(folder / "ps/commit-000000000002.checkpoint"));
}

TEST_CASE("a job of threads replaces a worker that throws") {
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:3"},
                                                                 {.min_workers = 3}};
  std::atomic<bool> has_thrown = false;
  const auto result = job.execute([&](gw::worker& worker) {
    add_up(worker, [&](gw::process_group& /*group*/, std::uint64_t commits) {
      if (commits == 30 && !has_thrown.exchange(true)) throw std::runtime_error{"once"};
    });
  });
  CHECK_FALSE(result.failure);
  CHECK(result.output == "499500");
  REQUIRE(result.workers.size() == 4);
  CHECK(result.workers.front().ending == gw::fate::failed);
  CHECK(result.workers.front().cause.starts_with("once"));
}

TEST_CASE("roles communicate through the store and through an extra group") {
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{
      gw::discovery::fixed{"localhost:2"},
      {.roles = {{.name = "left", .max_workers = 1}, {.name = "right", .max_workers = 1}}}};
  const auto result = job.execute([](gw::worker& worker) {
    const bool is_left = worker.role() == "left";
    worker.store().set(worker.role(), is_left ? "L" : "R");
    std::array number{is_left ? 40 : 2};
    worker.form_group("both", is_left ? 0 : 1, 2).allreduce(number, gw::sum);
    worker.elastic([&](gw::process_group& group) {
      const auto theirs = worker.store().get(is_left ? "right" : "left", 30s);
      worker.publish(fmt::format("{}{}/{} ", theirs.value(), number[0], group.size()));
    });
  });
  CHECK(result.output == "R42/1 L42/1 ");
}

TEST_CASE("external workers get the ranks that they ask for") {
  const gw::driver job{{.min_workers = 3}};
  std::vector<std::future<int>> ranks;
  for (const int preferred : {2, 0, 1}) {
    gw::join_options options = options_for(job);
    options.rank = preferred;
    ranks.push_back(std::async(std::launch::async, [self = std::make_shared<gw::worker>(transport, options)]() mutable {
      int rank = -1;
      std::exchange(self, nullptr)->elastic([&](gw::process_group& group) { rank = group.rank(); });
      return rank;
    }));
  }
  CHECK(std::array{ranks[0].get(), ranks[1].get(), ranks[2].get()} == std::array{2, 0, 1});
}

TEST_CASE("an unreachable host does not end a restart-all job that runs on the others") {
  std::atomic<bool> has_started = false;
  std::promise<std::string> first_outcome;
  const auto on_event = [&, told = false](const gw::event& what) mutable {
    if (what.name == "generation_ready") has_started = true;
    const bool is_outcome = what.name == "host_barred" || what.name == "job_finished";
    if (is_outcome && !std::exchange(told, true)) first_outcome.set_value(what.name);
  };
  const gw::discovery::callable hosts{[&](gw::deadline /*until*/) {
    return has_started ? gw::host_list{{"localhost"}, {"127.0.0.2"}} : gw::host_list{{"localhost"}};
  }};
  const auto processes = gw::process_launcher({.program = "sleep", .arguments = {"600"}},
                                              {.program = GANGWAY_BIN_DIR "/elastic_subject", .arguments = {"."}});
  const auto launch = gw::detail::private_access::make<gw::launcher>([&](const auto& config) {
    if (config.host != "localhost") throw gw::error{gw::errc::system, "no route"};
    return gw::detail::private_access::inner(processes)(config);
  });
  const gw::driver job{{.backoff = 1ms, .job_failure_limit = 2, .discovery_interval = 10ms, .on_event = on_event},
                       {hosts, launch, /*any_program=*/true}};
  auto outcome = first_outcome.get_future();
  REQUIRE(outcome.wait_for(60s) == std::future_status::ready);
  CHECK(outcome.get() == "host_barred");
}

TEST_CASE("an on_event callback that throws ends the job") {
  const auto on_event = [](const gw::event& what) {
    if (what.name == "worker_started") throw std::runtime_error{"the disk is full"};
  };
  const gw::driver job{{.on_event = on_event}};
  const gw::worker external{transport, options_for(job)};
  CHECK_CONTAINS(job.wait(60s)->failure->what(), "the disk is full");
}

}  // namespace
