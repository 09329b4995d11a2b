// A job's generation history, time lost and summary text.

#include <future>
#include <thread>

#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/detail/trace/generation_history.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/inproc.hpp>

#include "elastic/running_job.hpp"

namespace {

gw::event became_ready(std::int64_t generation, std::int64_t commit, double lost, const char* role = "worker") {
  return {"generation_ready",
          {{"generation", generation}, {"size", 4}, {"role", role}, {"commit", commit}, {"time_lost", lost}}};
}

gw::event was_revoked(const char* cause, const char* role = "worker") {
  return {"generation_revoked", {{"role", role}, {"cause", cause}}};
}

gw::job_result result_at(gw::detail::control::generation_history& history, gw::duration end) {
  history.on_event({"job_finished"}, end);
  gw::job_result result;
  history.add_to(result);
  return result;
}

TEST_CASE("a summary lists the generations, who was lost and why, and the time lost") {
  gw::detail::control::generation_history history;
  history.on_event(became_ready(1, 0, 0), 1s);
  history.on_event(was_revoked("rank 2 froze"), 31s);
  history.on_event(was_revoked("one that never formed"), 32s);
  history.on_event(became_ready(3, 70, 12), 33s);
  history.on_event(became_ready(4, 90, 0.5), 50s);
  gw::job_result result = result_at(history, 100s);
  result.workers = {{.ending = gw::fate::lost, .cause = "rank 2 froze"},
                    {.ending = gw::fate::failed, .cause = "two\nlines"},
                    {.ending = gw::fate::left}};
  CHECK(summary(result) ==
        "the job finished after 100.0 s: 3 generations, 2 workers lost or failed, 12.5 s (12.5%) lost to regrouping\n"
        "  generation 1: 4 workers for 20.0 s, then 12.0 s lost: rank 2 froze\n"
        "  generation 3: 4 workers for 16.5 s from commit 70, then 0.500 s lost: the members changed at a commit\n"
        "  generation 4: 4 workers for 50.0 s from commit 90\n"
        "  lost: rank 2 froze\n"
        "  failed: two lines\n");
}

TEST_CASE("time lost by two roles at once counts once, also if the job ends while they regroup") {
  gw::detail::control::generation_history history;
  history.on_event(became_ready(1, 0, 0, "trainer"), 0s);
  history.on_event(became_ready(2, 0, 0, "ps"), 0s);
  history.on_event(was_revoked("gone", "ps"), 4s);
  history.on_event(was_revoked("gone", "trainer"), 5s);
  const gw::job_result result = result_at(history, 10s);
  CHECK(result.time_lost == 6s);
  CHECK_CONTAINS(summary(result), "generation 1 of trainer: 4 workers for 5.000 s, then 5.000 s lost: gone\n");
}

TEST_CASE("a long job's summary stays short, and its totals stay exact") {
  gw::detail::control::generation_history history;
  for (int number = 1; number <= 5000; ++number) history.on_event(became_ready(number, 0, 1), number * 10s);
  const gw::job_result result = result_at(history, 50'010s);
  CHECK(result.generations.size() == 1000);
  CHECK(result.time_lost == 4999s);
  CHECK_CONTAINS(summary(result), "after 13 h 53 min: 5000 generations");
  CHECK_CONTAINS(summary(result), "\n  (4990 earlier generations not shown)\n  generation 4991:");
}

TEST_CASE("the time lost counts from the last commit, not from when the loss was noticed") {
  std::promise<void> announced;
  const std::shared_future<void> is_announced = announced.get_future();
  const auto on_event = [&](const gw::event& what) {
    if (what.name == "generation_ready" && what.number("generation") == 1) announced.set_value();
  };
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:2"},
                                                                 {.start_workers = 2, .on_event = on_event}};
  const gw::job_result result = job.execute([&](gw::worker& self) {
    gw::state<int> state;
    self.elastic(state, [&](gw::process_group& group) {
      if (group.generation() > 1 || is_announced.wait_for(2min) != std::future_status::ready) return;
      state.commit();
      group.barrier();
      std::this_thread::sleep_for(200ms);  // Work that the loss rolls back.
      if (group.rank() == 1) self.cancel();
      group.barrier();
    });
  });
  INFO(summary(result));
  REQUIRE(result.generations.size() == 2);
  const gw::generation_result &first = result.generations[0], &second = result.generations[1];
  CHECK(first.time_lost >= 200ms);
  CHECK(result.time_lost == first.time_lost);
  CHECK(first.began + first.worked + first.time_lost == second.began);
  CHECK(second.began + second.worked == result.elapsed);
  CHECK(second.size == 1);
  CHECK(second.first_commit == 1);
}

}  // namespace
