// What the driver does with the events of `worker::emit`.

#include <algorithm>
#include <future>
#include <string>
#include <vector>

#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/runtime/recent_events.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"

namespace {

namespace gw = gangway;
namespace control = gw::detail::control;
using namespace std::chrono_literals;

/// Runs `work` in the job's only worker.
void run_worker(const gw::driver& job, const std::function<void(gw::worker&)>& work) {
  gw::worker self{gw::any_transport::of<gw::transport::inproc>(), {.address = job.address(), .secret = job.secret()}};
  work(self);
}

std::vector<gw::event> named(std::vector<gw::event> events, const std::string& name) {
  std::erase_if(events, [&](const gw::event& each) { return each.name != name; });
  return events;
}

TEST_CASE("a worker's events arrive in order, with the sender's fields unless the worker gave its own") {
  std::vector<gw::event> events;
  const gw::driver job{{.on_event = [&](const gw::event& what) { events.push_back(what); }}};
  run_worker(job, [](gw::worker& self) {
    self.emit("note", {{"loss", 0.5}});
    self.elastic([&](gw::process_group& /*group*/) {
      self.emit("note", {{"text", "in a group"}});
      self.emit("note", {{"rank", 7}, {"role", "mine"}});
    });
  });
  REQUIRE(job.wait(60s));
  const auto notes = named(events, "note");
  REQUIRE(notes.size() == 3);
  CHECK(notes[0].real("loss") == 0.5);
  CHECK(notes[0].number("worker") == 1);
  CHECK(notes[0].text("role") == "worker");
  CHECK(notes[0].fields.size() == 3);  // It has no generation or rank yet.
  CHECK(notes[0].time != std::chrono::system_clock::time_point{});
  CHECK(notes[1].text("text") == "in a group");
  CHECK(notes[1].number("generation") == 1);
  CHECK(notes[1].number("rank") == 0);
  CHECK(notes[2].number("rank") == 7);
  CHECK(notes[2].text("role") == "mine");
  CHECK(notes[2].fields.size() == 4);
  CHECK(events.back().name == "job_finished");
}

TEST_CASE("frequent worker events do not push the driver's events out of the status") {
  const gw::driver job{{}};
  run_worker(job, [](gw::worker& self) {
    self.elastic([&](gw::process_group& /*group*/) {
      for (int step = 1; step <= 1000; ++step) self.emit("step", {{"number", step}});
    });
  });
  REQUIRE(job.wait(60s));
  const std::vector<gw::event> recent = job.status().recent_events;
  CHECK(recent.front().name == "driver_started");
  CHECK(recent.back().name == "job_finished");
  const auto steps = named(recent, "step");
  REQUIRE(steps.size() == control::recent_events::max_from_workers);
  CHECK(steps.back().number("number") == 1000);
}

TEST_CASE("worker events that a blocked callback cannot take are dropped and counted") {
  constexpr int emitted = 400;  // 24 MB in all.
  std::promise<void> unblock;
  const std::shared_future<void> unblocked = unblock.get_future();
  std::int64_t received = 0, dropped = 0;
  const auto on_event = [&](const gw::event& what) {
    if (what.name == "driver_started") unblocked.wait_for(2min);
    if (what.name == "bulk") ++received;
    if (what.name == "events_dropped") dropped += what.number("count");
  };
  const gw::driver job{{.on_event = on_event}};
  run_worker(job, [](gw::worker& self) {
    for (int count = 0; count < emitted; ++count) self.emit("bulk", {{"text", std::string(60'000, 'x')}});
    self.elastic([](gw::process_group& /*group*/) {});  // Returns only after the driver has read all of the above.
  });
  unblock.set_value();
  REQUIRE(job.wait(60s));
  CHECK(received > 0);
  CHECK(dropped > 0);
  CHECK(received + dropped == emitted);
}

TEST_CASE("the driver ignores a worker event that has the name of one of its own") {
  const std::string name = GENERATE("driver_started", "generation_ready", "events_dropped", "progress");
  control::driver_machine driver{{}, {}, {}};
  driver.on_message(1, control::worker_hello{.host = "external", .pid = 1});
  driver.on_message(1, control::worker_event{name});
  const auto is_forwarded = [](const auto& each) { return std::holds_alternative<control::forward_event>(each); };
  CHECK(std::ranges::count_if(driver.take_effects(), is_forwarded) == (name == "progress" ? 1 : 0));
}

}  // namespace
