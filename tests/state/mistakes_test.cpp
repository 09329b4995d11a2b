// Jobs of threads whose loops make a mistake, or only look as if they did.

#include <atomic>
#include <mutex>

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;

struct watched_job {
  gw::job_result result;
  std::vector<gw::event> events;

  std::string failure() const { return result.failure ? result.failure->what() : "none"; }

  std::string texts(std::string_view name, std::string_view field) const {
    std::string all;
    for (const gw::event& each : events) all += each.name == name ? each.text(field) + '\n' : "";
    return all;
  }
};

watched_job run_three(const gw::worker_function& work) {
  watched_job job;
  const gw::job_options options{.start_workers = 3, .heartbeat_timeout = 4s, .on_event = [&](const gw::event& what) {
                                  job.events.push_back(what);
                                }};
  job.result =
      gw::job<gw::discovery::fixed, gw::transport::inproc>{gw::discovery::fixed{"localhost:3"}, options}.execute(work);
  return job;
}

watched_job run_loop(const std::function<void(gw::worker&, gw::process_group&, gw::state<int>&)>& body) {
  return run_three([&](gw::worker& worker) {
    gw::state<int> steps;
    worker.elastic(steps, [&](gw::process_group& group) { body(worker, group, steps); });
  });
}

/// Has the last of three members leave, and commits until that has happened.
void shrink(gw::worker& worker, gw::process_group& group, gw::state<int>& steps) {
  if (group.rank() == 2) worker.leave();
  while (group.size() == 3) steps.commit();
}

}  // namespace

TEST_CASE("a commit on one rank alone is named") {
  const bool others_return = GENERATE(true, false);
  const auto job = run_loop([&](auto& /*worker*/, auto& group, auto& steps) {
    if (group.rank() == 0) steps.commit();
    if (!others_return) group.barrier();
  });
  CHECK_CONTAINS(job.failure(), others_return ? "rank 0 still waits for it in commit" : "rank 0 called commit");
}

TEST_CASE("a rank that returns early is named at once, whatever the others wait in") {
  const int call = GENERATE(0, 1, 2);
  const auto job = run_loop([&](auto& /*worker*/, gw::process_group& group, auto& /*steps*/) {
    gw::process_group part = group.split(0);
    for (int round = 0; round < 20; ++round) group.barrier();
    if (group.rank() == 1) return;
    std::array<int, 1> data{};
    if (call == 0) group.allreduce(data, gw::sum);
    if (call == 1) part.allreduce(data, gw::sum);
    if (call == 2) group.receive(1, data);
  });
  CHECK_CONTAINS(job.failure(), "rank 1 has returned from the body of worker.elastic");
}

TEST_CASE("ranks that have returned do not disturb those that still exchange messages") {
  const auto job = run_loop([](auto& /*worker*/, gw::process_group& group, auto& /*steps*/) {
    std::array<int, 1> data{};
    if (group.rank() == 1) return group.send(0, data);
    // Long enough for heartbeats, which the rank that has returned answers.
    for (const gw::deadline until{600ms}; data[0] == 0;) {
      data[0] = until.passed() ? 1 : 0;
      group.rank() == 0 ? group.send(2, data) : static_cast<void>(group.receive(0, data));
    }
    if (group.rank() == 0) group.receive(1, data);
  });
  CHECK(job.failure() == "none");
}

TEST_CASE("a second state that the body syncs by hand is saved with the first, wherever it is declared") {
  const support::scratch folder;
  const auto run_to = [&](int last_step) {
    return run_three([&](gw::worker& worker) {
      gw::state<int> steps{0, {.folder = folder / "steps"}};
      gw::state<int> outer{0, {.folder = folder / "outer"}};
      worker.elastic(steps, [&](gw::process_group& group) {
        gw::state<int> inner{0, {.folder = folder / "inner"}};
        outer.sync(group);
        inner.sync(group);
        while (*steps < last_step) {
          for (gw::state<int>* each : {&outer, &inner, &steps}) {
            ++**each;
            each->commit();
          }
        }
        worker.publish(fmt::format("{} {} {}", *steps, *outer, *inner));
      });
    });
  };
  CHECK(run_to(3).result.output == "3 3 3");
  CHECK(run_to(5).result.output == "5 5 5");
}

TEST_CASE("a mismatch in the body's last call fails the job") {
  const auto job = run_loop([](auto& /*worker*/, gw::process_group& group, auto& /*steps*/) {
    int value = 0;
    group.broadcast(value, group.rank());
  });
  CHECK_CONTAINS(job.failure(), "members disagree");
}

TEST_CASE("a subgroup from an earlier generation is named, after a loss and after a planned change") {
  const bool is_planned = GENERATE(true, false);
  const auto job = run_three([&](gw::worker& worker) {
    gw::state<int> steps;
    std::optional<gw::process_group> kept;
    worker.elastic(steps, [&](gw::process_group& group) {
      if (!kept) kept = group.split(0);
      kept->barrier();
      if (group.rank() == 2 && !is_planned) worker.cancel();
      shrink(worker, group, steps);
    });
  });
  CHECK_CONTAINS(job.failure(), "this subgroup is from generation 1, which has ended");
}

TEST_CASE("a loop that swallows roster_change or the group's error fails the job, and is named") {
  const bool is_planned = GENERATE(true, false);
  std::atomic<bool> has_ended = false;
  const gw::job_options options{.start_workers = 3, .heartbeat_timeout = 4s, .on_event = [&](const gw::event& what) {
                                  has_ended = has_ended || what.name == "worker_lost";
                                }};
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:3"}, options};
  const auto result = job.execute([&](gw::worker& worker) {
    gw::state<int> steps;
    worker.elastic(steps, [&](gw::process_group& group) {
      if (group.rank() == 2) is_planned ? worker.leave() : group.revoke("a fault");
      while (!has_ended) {
        try {
          steps.commit();
        } catch (...) {
          std::this_thread::sleep_for(10ms);  // Only to spare the processor.
        }
      }
    });
  });
  REQUIRE(result.failure);
  CHECK_CONTAINS(result.failure->what(), is_planned ? "caught roster_change and gone on" : "caught its group's error");
}

TEST_CASE("a body that swallows either and returns has not finished its work") {
  const bool is_planned = GENERATE(true, false);
  const auto job = run_loop([&](gw::worker& worker, gw::process_group& group, gw::state<int>& steps) {
    try {
      if (!is_planned && group.generation() == 1) group.revoke("a fault");
      is_planned ? shrink(worker, group, steps) : steps.commit();
    } catch (...) {
      *steps = -1;
    }
    worker.publish(fmt::format("step {}", *steps));
  });
  CHECK(job.result.output == "step 0");
  CHECK_CONTAINS(job.texts("error_ignored", "cause"), is_planned ? "caught roster_change" : "caught its group's error");
}

TEST_CASE("requests that are held across a commit leave a planned change planned") {
  const bool can_finish = GENERATE(true, false);
  std::atomic<int> revoked = 0;
  const auto job = run_loop([&](gw::worker& worker, gw::process_group& group, gw::state<int>& steps) {
    if (group.size() < 3) return;
    group.on_revoked([&](const gw::error& cause) {
      // The member that leaves revokes the group too, once all have asked for the next.
      if (std::string_view{cause.what()}.find("out of the job") == std::string_view::npos) ++revoked;
    });
    if (group.rank() == 2) worker.leave();
    std::vector<float> data(1 << 18), room(data.size());
    for (;;) {
      gw::request held = can_finish ? group.allreduce(data, gw::max, gw::nonblocking)
                                    : group.send((group.rank() + 1) % 3, data, 0, gw::nonblocking);
      steps.commit();
      if (!can_finish) group.receive((group.rank() + 2) % 3, room);
      held.wait();
    }
  });
  CHECK(job.failure() == "none");
  CHECK(job.texts("generation_revoked", "cause").empty());
  CHECK((revoked == 0 || !can_finish));
}

TEST_CASE("a periodic checkpoint that fails is reported, and the job goes on and writes a later one") {
  const support::scratch scratch;
  const auto folder = scratch / "saved";
  std::atomic<bool> is_reported = false;
  const gw::job_options options{.start_workers = 2, .on_event = [&](const gw::event& what) {
                                  is_reported = is_reported || what.name == "checkpoint_failed";
                                }};
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:2"}, options};
  const auto result = job.execute([&](gw::worker& worker) {
    gw::state<int> steps{0, {.folder = folder, .interval = 0s}};
    worker.elastic(steps, [&](gw::process_group& group) {
      const auto commit_until = [&](const std::function<bool()>& holds) {
        for (int is_over = 0; is_over == 0; group.allreduce(is_over, gw::max)) {
          steps.commit();
          is_over = holds() ? 1 : 0;
        }
      };
      group.barrier();
      if (group.rank() == 0) {
        remove_all(folder);
        scratch.write("saved", "a file in the folder's place");
      }
      commit_until([&] { return is_reported.load(); });
      if (group.rank() == 0) remove(folder);
      commit_until([&] {
        std::error_code missing;
        const std::filesystem::directory_iterator files{folder, missing};
        return std::any_of(begin(files), end(files),
                           [](auto& file) { return file.path().extension() == ".checkpoint"; });
      });
    });
  });
  CHECK_FALSE(result.failure);
  CHECK(result.resets == 0);
}
