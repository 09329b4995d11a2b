// The Perfetto trace of a job.

#include <csignal>
#include <future>
#include <thread>

#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/detail/trace/job_trace.hpp>
#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/inproc.hpp>

#include "elastic/running_job.hpp"
#include "support/trace.hpp"

namespace {

gw::job_result traced_pair(const std::filesystem::path& file, const gw::worker::body& body) {
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:2"},
                                                                 {.min_workers = 2, .trace_file = file}};
  return job.execute([&](gw::worker& self) { self.elastic(body); });
}

TEST_CASE("a trace has every call of every rank, with overlapping calls on separate rows") {
  const support::scratch folder;
  const auto file = folder.write("a trace.json", R"([{"ph":"stale)");
  const auto result = traced_pair(file, [](gw::process_group& group) {
    std::array<float, 4> values{}, incoming{};
    auto arrival = group.receive(1 - group.rank(), incoming, 7, gw::nonblocking);
    for (int step = 0; step < 50; ++step) group.allreduce(values, gw::sum);
    group.send(1 - group.rank(), values, 7);
    arrival.wait();
    group.split(0, 0).barrier();
  });
  REQUIRE(failure_of(result).empty());
  const support::trace seen{support::contents_of(file)};
  for (const int rank : {0, 1}) {
    const std::string worker = fmt::format("worker rank {} (pid {} on localhost)", rank, ::getpid());
    const auto sums = seen.find(worker, "allreduce"), receives = seen.find(worker, "receive");
    const auto stages = seen.find(worker, fmt::format("generation 1: rank {} of 2", rank));
    REQUIRE((sums.size() == 50 && receives.size() == 1 && stages.size() == 1));
    CHECK(sums[0].details == R"json({"call":"allreduce(4 x float32, sum)","generation":1,"number":1})json");
    CHECK(receives[0].has(R"("tag":7)"));
    CHECK(receives[0].tid != sums[0].tid);
    CHECK(stages[0].begin <= receives[0].begin);
    CHECK(receives[0].begin <= sums[0].begin);
    CHECK(seen.find(worker, "barrier").at(0).has(R"("subgroup":1)"));
    CHECK(std::ranges::none_of(seen.find(worker, ""), [](const auto& each) { return each.has("unfinished"); }));
  }
  CHECK(seen.find("driver", "generation 1").size() == 1);
  CHECK(seen.find("driver", "job_finished").size() == 1);
}

TEST_CASE("a trace can be read in mid-job, and keeps what a killed worker did") {
  const support::scratch folder;
  const auto file = folder / "trace.json";
  running_job job{{.min_workers = 3, .trace_file = file}, "localhost:3"};
  const auto members = job.await_group(3);
  const auto name_of = [&](int rank) { return fmt::format("(pid {} on", members[rank]); };
  const gw::deadline until = 2min;
  while (support::trace::so_far(support::contents_of(file)).find(name_of(2), "allreduce").size() < 10) {
    REQUIRE_FALSE(until.passed());
    std::this_thread::sleep_for(50ms);
  }
  ::kill(members[2], SIGKILL);
  job.await_group(3);
  const auto result = job.finish();

  const support::trace seen{support::contents_of(file)};
  CHECK(seen.find(name_of(2), "allreduce").size() >= 10);
  CHECK(seen.find(name_of(2), "generation 1: rank 2 of 3").at(0).has("unfinished"));
  CHECK(seen.find(name_of(0), "generation 2: rank 0 of 3").size() == 1);
  CHECK(seen.find(name_of(0), "syncing the state").size() == 2);
  CHECK(seen.find("driver", "worker_lost").at(0).has(fmt::format(R"("pid":{})", members[2])));
  CHECK(seen.find("driver", "time lost").size() == 1);
  CHECK_CONTAINS(summary(result), fmt::format("lost: rank 2 (pid {} on localhost) was killed by signal 9", members[2]));
}

TEST_CASE("a trace that cannot be written is an error that names it") {
  const auto idle = [](gw::process_group& /*group*/) {};
  CHECK_CONTAINS(support::error_of([&] { traced_pair("/nowhere/trace.json", idle); }).what(),
                 "cannot write /nowhere/trace.json");
  CHECK_CONTAINS(failure_of(traced_pair("/dev/full", idle)), "cannot write /dev/full: No space left");
}

TEST_CASE("a full trace buffer counts the calls that it drops") {
  using gw::detail::trace_buffer;
  trace_buffer recorded{gw::clock::now()};
  const std::array<char, trace_buffer::max_lanes + 2> keys{};
  for (std::size_t call = 0; call < trace_buffer::max_spans + 5; ++call) {
    recorded.begin(&recorded, {});
    recorded.end(&recorded, false);
  }
  for (const char& key : keys) recorded.begin(&key, {});
  const auto first = recorded.take();
  CHECK(first.finished.calls.size() == trace_buffer::max_spans);
  CHECK(first.unfinished.calls.size() == trace_buffer::max_lanes);
  CHECK(first.omitted == 5 + 2);
  for (const char& key : keys) recorded.end(&key, true);
  const auto second = recorded.take();
  REQUIRE(second.finished.calls.size() == trace_buffer::max_lanes);
  CHECK(second.finished.calls.back().failed);
  CHECK(second.unfinished.calls.empty());
  CHECK(second.omitted == 0);
}

TEST_CASE("a full trace marks what it omits, and still records stages, unfinished calls and the driver's events") {
  const support::scratch folder;
  gw::detail::control::job_trace written{folder / "trace.json", 2000};
  for (int number = 0; number < 100; ++number) {
    const gw::duration at = number * 10ms;
    const gw::detail::call_span finished{.call = {gw::detail::call_kind::barrier}, .begin = at, .end = at + 1ms};
    const gw::detail::call_span open{.call = {gw::detail::call_kind::scan}, .begin = at + 2ms, .end = at + 3ms};
    written.add(1, {"a \"quoted\" n\xE4me", {at + 3ms, {{{"stage", at, at + 1ms}}, {finished}}, {{}, {open}}, 3}});
  }
  written.add(gw::event{"from_worker"}, 2s, true);
  written.add(gw::event{"from_driver"}, 2s, false);
  written.close();
  const support::trace seen{support::contents_of(folder / "trace.json")};
  CHECK(seen.find("\"quoted\"", "stage").size() == 100);
  CHECK(seen.find("", "barrier").size() < 10);
  CHECK(seen.find("", "calls omitted").at(0).has(R"("count":3)"));
  CHECK(seen.find("driver", "trace is full").size() == 1);
  CHECK(seen.find("driver", "from_worker").empty());
  CHECK(seen.find("driver", "from_driver").size() == 1);
  REQUIRE(seen.find("", "scan").size() == 1);
  CHECK(seen.find("", "scan")[0].has("unfinished"));
}

TEST_CASE("a worker's clock offset in a trace is bounded by its round trip to the driver") {
  const auto noon = std::chrono::system_clock::time_point{} + 12h;
  const gw::detail::control::trace_config config{noon, 5s};
  CHECK(config.elapsed_at(noon + 1ms, 3ms) == 5001ms);
  CHECK(config.elapsed_at(noon + 1h, 3ms) == 5003ms);
  CHECK(config.elapsed_at(noon - 1h, 3ms) == 5s);
}

}  // namespace
