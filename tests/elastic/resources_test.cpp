// Jobs whose workers ask for resources, and clients of their ledger.

#include <algorithm>
#include <csignal>
#include <future>

#include <sched.h>

#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/placement_client.hpp>
#include <gangway/launch/thread_launcher.hpp>
#include <gangway/transport/tcp.hpp>

#include "elastic/running_job.hpp"

namespace {

using script = running_job::script;
using lines = std::vector<std::string>;

constexpr const char* two_hosts = "127.0.0.1:4,127.0.0.2:4";
constexpr const char* four_hosts = "127.0.0.1:1,127.0.0.2:1,127.0.0.3:1,127.0.0.4:1";
constexpr const char* prints_gpus =
    "echo has $RANK $HOROVOD_HOSTNAME sees=${CUDA_VISIBLE_DEVICES-all} $GANGWAY_DEVICES as=$GANGWAY_DEVICE_ORDINALS";

gw::job_options options_for(int workers, gw::worker_placement placement, gw::resource_map of_each_host) {
  return {.min_workers = workers,
          .max_workers = workers,
          .placement = std::move(placement),
          .nodes = {{.resources = std::move(of_each_host)}}};
}

/// Runs a job that must succeed. Returns the lines with "has " that its workers printed, sorted.
lines output_of(const gw::job_options& options, const std::string& hosts, const std::string& program = prints_gpus) {
  running_job job{options, hosts, script{program}};
  REQUIRE(failure_of(job.result()).empty());
  lines printed = job.await_lines("has ");
  std::ranges::sort(printed);
  return printed;
}

gw::placement_request single_gpus(std::size_t count) { return {std::vector<gw::resource_map>(count, {{"GPU", 1}})}; }

/// A job that only keeps its driver and agents running.
struct idle_job : running_job {
  std::map<std::string, int> agents;

  idle_job(const std::string& hosts, std::size_t count, gw::duration heartbeat_timeout = 10s)
      : running_job{{.max_workers = 1, .nodes = {{.resources = {{"GPU", 1}}}}, .heartbeat_timeout = heartbeat_timeout},
                    hosts,
                    script{"exec sleep 600"}} {
    while (agents.size() < count) {
      const gw::event started = await("agent_started");
      agents[started.text("host")] = static_cast<int>(started.number("pid"));
    }
  }

  gw::placement_client client() const { return {address(), secret()}; }
};

TEST_CASE("a worker sees its gang's GPUs on its host in local rank order, or only its own") {
  auto options = options_for(3, {{{"GPU", 1}}}, {{"GPU", 2}});
  CHECK(output_of(options, two_hosts) == lines{"has 0 127.0.0.1 sees=0,1 GPU:0 as=0",
                                               "has 1 127.0.0.1 sees=0,1 GPU:1 as=1",
                                               "has 2 127.0.0.2 sees=0 GPU:0 as=0"});
  SECTION("on request") { options.placement.own_devices_only = true; }
  SECTION("where they are configured to be taken whole") { options.nodes.front().whole_devices = {"GPU"}; }
  CHECK(output_of(options, two_hosts).at(1) == "has 1 127.0.0.1 sees=1 GPU:1 as=0");
}

TEST_CASE("workers follow their strategy, selector and slots") {
  auto options = options_for(2, {{{"GPU", 1}}}, {{"GPU", 4}});
  const auto hosts_of = [&](const char* hosts) { return output_of(options, hosts, "echo has $HOROVOD_HOSTNAME"); };
  CHECK(hosts_of("127.0.0.1:1,127.0.0.2:2") == lines{"has 127.0.0.2", "has 127.0.0.2"});
  options.placement.strategy = gw::strategy::spread;
  CHECK(hosts_of(two_hosts) == lines{"has 127.0.0.1", "has 127.0.0.2"});
  options.nodes.push_back({"127.0.0.1", {}, {{"market", "spot"}}});
  options.placement.selector = {{"market", "!spot"}};
  CHECK(hosts_of(two_hosts) == lines{"has 127.0.0.2", "has 127.0.0.2"});
}

TEST_CASE("workers of half a GPU in four one-GPU bundles are given four different devices") {
  auto options = options_for(4, {.resources = {{"GPU", 0.5}}, .group = single_gpus(4)}, {{"GPU", 4}});
  const auto devices = [&] { return output_of(options, "127.0.0.1:4", "echo has $GANGWAY_DEVICES"); };
  CHECK(devices() == lines{"has GPU:0", "has GPU:1", "has GPU:2", "has GPU:3"});
  options.placement.group.reset();
  CHECK(devices() == lines{"has GPU:0", "has GPU:0", "has GPU:1", "has GPU:1"});
}

TEST_CASE("a worker that asked for no device sees none, and a kind that is taken whole is never shown to others") {
  const gw::job_options options{.roles = {{.name = "chief", .max_workers = 1},
                                          {.name = "worker", .min_workers = 2, .placement = {{{"neuron_cores", 2}}}}},
                                .nodes = {{.resources = {{"GPU", 2}, {"neuron_cores", 4}}}}};
  CHECK(output_of(options, "127.0.0.1:8",
                  "echo has $RANK [${CUDA_VISIBLE_DEVICES-all}] [${NEURON_RT_VISIBLE_CORES-all}]") ==
        lines{"has 0 [] []", "has 1 [] [0-1]", "has 2 [] [2-3]"});
}

TEST_CASE("a job without resources leaves the variables alone, and has no ledger") {
  running_job job{{}, "127.0.0.1:1", script{"echo has ${GANGWAY_DEVICES-nothing}; exec sleep 600"}};
  CHECK(job.await_lines("has ") == lines{"has nothing"});
  CHECK(support::error_of([&] { gw::placement_client{job.address(), job.secret()}; }).code() == gw::errc::unsupported);
}

TEST_CASE("placement groups of jobs that start together get different devices") {
  // A kind that no other test has, since jobs see each other's devices across the whole machine.
  const gw::placement_request two_cards{std::vector<gw::resource_map>(1, {{"RBLN", 2}})};
  const auto options = options_for(1, {.group = two_cards}, {{"RBLN", 6}});
  const script program{"echo has $GANGWAY_DEVICES; exec sleep 600"};
  running_job first{options, "localhost:1", program}, second{options, "localhost:1", program},
      third{options, "localhost:1", program};
  lines held;
  for (running_job* job : {&first, &second, &third}) held.push_back(job->await_lines("has ").at(0));
  std::ranges::sort(held);
  CHECK(held == lines{"has RBLN:0,RBLN:1", "has RBLN:2,RBLN:3", "has RBLN:4,RBLN:5"});
}

TEST_CASE("a replacement gets the device that was freed, and survivors keep theirs") {
  running_job job{options_for(3, {{{"GPU", 1}}}, {{"GPU", 4}}), "127.0.0.1:4"};
  const auto before = job.await_group(3);
  const auto device_of = [&](int pid) {
    const std::string head = fmt::format("pid {} holds ", pid);
    return job.await_lines(head).at(0).substr(head.size());
  };
  ::kill(before[1], SIGKILL);
  const auto after = job.await_group(3);
  CHECK(after[1] != before[1]);
  CHECK(device_of(before[1]) == "GPU 1 as 1");
  CHECK(device_of(after[1]) == "GPU 1 as 1");
  CHECK(after[2] == before[2]);
  job.finish();
}

TEST_CASE("the device of a worker that is not replaced is free once its role has finished") {
  running_job job{{.roles = {{.name = "ps", .max_workers = 1}, {.name = "worker", .placement = {{{"GPU", 1}}}}},
                   .nodes = {{.resources = {{"GPU", 2}}}}},
                  "127.0.0.1:4"};
  job.tell(job.await_group(2).back(), "leave");
  job.await_group(1);
  gw::placement_client client{job.address(), job.secret()};
  const auto both = client.create(single_gpus(2));
  CHECK_FALSE(both.wait(0s));
  job.folder.write("stop", "");
  CHECK(both.wait(60s));
}

TEST_CASE("a gang that fits elsewhere does not wait for a host's backoff") {
  auto options = options_for(1, {{{"GPU", 1}}}, {{"GPU", 1}});
  options.backoff = 1h;
  CHECK(output_of(options, two_hosts, "test $HOROVOD_HOSTNAME != 127.0.0.1 && echo has $HOROVOD_HOSTNAME") ==
        lines{"has 127.0.0.2"});
}

TEST_CASE("the driver still responds while a thread agent's probe blocks") {
  struct blocking_probe {
    std::shared_ptr<std::promise<void>> entered = std::make_shared<std::promise<void>>();
    std::shared_future<void> released;

    gw::inventory detect(const gw::probe_context& /*context*/) const {
      entered->set_value();
      released.wait_for(60s);
      return {};
    }
  };
  std::promise<void> release;
  const blocking_probe probe{.released = release.get_future()};
  const auto launch = gw::thread_launcher(gw::any_transport::of<gw::transport::tcp>(), [](gw::worker&) {}, probe);
  const gw::driver job{options_for(1, {}, {{"GPU", 1}}), {gw::discovery::fixed{"localhost:1"}, launch}};
  REQUIRE(probe.entered->get_future().wait_for(60s) == std::future_status::ready);
  CHECK(gw::query_status(job.address(), job.secret(), 15s).workers.empty());
  release.set_value();
  CHECK(failure_of(job.wait(60s).value()).empty());
}

TEST_CASE("a role above its minimum is preempted to free devices for a role below its minimum") {
  const gw::worker_placement one_gpu{{{"GPU", 1}}};
  running_job job{{.roles = {{.name = "ps", .max_workers = 1, .auxiliary = true, .placement = one_gpu},
                             {.name = "worker", .placement = one_gpu}},
                   .nodes = {{"127.0.0.1", {{"GPU", 1}}}, {"127.0.0.2", {{"GPU", 2}}}}},
                  two_hosts};
  job.await_group(2);
  job.set_hosts("127.0.0.2:4");
  // The old ps leaves too: first if it has no state yet, and otherwise after transferring it.
  job.await("worker_left", [](const gw::event& each) { return each.text("role") == "worker"; });
  const gw::event successor = job.await("worker_started");
  CHECK(successor.text("role") == "ps");
  CHECK(successor.text("host") == "127.0.0.2");
  job.finish();
}

TEST_CASE("a custom probe's devices are assigned, and workers are pinned near them") {
  running_job job{{.max_workers = 1, .placement = {.resources = {{"fpga", 1}}, .pin_cpus = true}},
                  "",
                  script{"echo has $FPGA_DEVICES $(grep Cpus_allowed_list /proc/self/status)"}};
  const int cpu = ::sched_getcpu();
  job.folder.write("fpga-near", std::to_string(cpu));
  job.set_hosts("127.0.0.1:1");
  CHECK(job.await_lines("has ") == lines{fmt::format("has card7 Cpus_allowed_list: {}", cpu)});
}

TEST_CASE("workers of slices come in slice order, with their variables") {
  gw::job_options options = options_for(4, {.slices = gw::slice_request{"v4", "2x2x2", 2}}, {{"TPU", 4}, {"CPU", 1}});
  for (int host = 0; host < 4; ++host) {
    options.nodes.push_back({fmt::format("127.0.0.{}", host + 1),
                             {},
                             {{"gangway/tpu-slice-name", host % 2 == 0 ? "b" : "a"},
                              {"gangway/tpu-worker-id", host < 2 ? "1" : "0"},
                              {"gangway/tpu-pod-type", "v4-16"}}});
  }
  CHECK(output_of(options, four_hosts, "echo has $RANK $HOROVOD_HOSTNAME $MEGASCALE_SLICE_ID/$MEGASCALE_NUM_SLICES") ==
        lines{"has 0 127.0.0.4 0/2", "has 1 127.0.0.2 0/2", "has 2 127.0.0.3 1/2", "has 3 127.0.0.1 1/2"});
}

TEST_CASE("a job gets all of its minimum or nothing, with the reason") {
  auto options = options_for(3, {{{"GPU", 1}}}, {{"GPU", 1}});
  options.placement.waits_for_hosts = GENERATE(false, true);
  options.elastic_timeout = options.placement.waits_for_hosts ? 8s : 600s;
  running_job job{options, two_hosts, script{"true"}};
  CHECK_CONTAINS(failure_of(job.result()), "lacks GPU: the bundles need 3 in all, and the nodes have 2");
  CHECK(job.events("worker_started").empty());
}

TEST_CASE("an invalid placement is rejected before anything starts") {
  const auto refusal = [](const gw::job_options& options) {
    return std::string{support::error_of([&] { running_job{options, "", script{"true"}}; }).what()};
  };
  CHECK_CONTAINS(refusal(options_for(1, {{{"GPU", 1.5}}}, {})), "asks for 1.5 of \"GPU\"");
  CHECK_CONTAINS(refusal(options_for(1, {.resources = {{"GPU", 2}}, .group = single_gpus(2)}, {})),
                 "fits in no bundle");
  CHECK_CONTAINS(refusal(options_for(3, {.group = single_gpus(2)}, {})), "have room for 2");
  CHECK_CONTAINS(refusal(options_for(1, {{{"slots", 1}}}, {})), "reserved for the driver");
  CHECK_CONTAINS(refusal(options_for(1, {}, {{"GPU", -1}})), "has -1 of \"GPU\"");
}

TEST_CASE("removing a group while one of its hosts is frozen or dying returns all capacity at once") {
  const int signal = GENERATE(SIGSTOP, SIGKILL);
  idle_job job{two_hosts, 2, 600s};
  gw::placement_client client = job.client();
  const auto first = client.create(single_gpus(2));
  REQUIRE(first.wait(60s));
  const auto queued = client.create(single_gpus(1));
  CHECK(queued.placement_group().status().outcome == gw::placement_outcome::busy);
  ::kill(job.agents.at("127.0.0.2"), signal);
  first.remove();
  CHECK(queued.wait(60s));
  queued.remove();
  CHECK(client.create(single_gpus(2)).wait(60s));
}

TEST_CASE("two groups that each lost a host do not block each other") {
  idle_job job{four_hosts, 4};
  gw::placement_client client = job.client();
  const std::array groups{client.create(single_gpus(2)), client.create(single_gpus(2))};
  std::vector<std::string> left;
  for (const auto& each : groups) {
    REQUIRE(each.wait(60s));
    left.push_back(each.placement_group().status().bundles[0].node + ":1");
  }
  job.set_hosts(fmt::format("{}", fmt::join(left, ",")));
  job.await("hosts_changed", [](const gw::event& each) { return each.number("hosts") == 2; });
  // Replies and updates share one ordered connection, so this reply follows the update about the loss.
  CHECK_FALSE(client.create(single_gpus(1)).wait(0s));
  CHECK(groups[0].wait(0s));
  CHECK(groups[1].placement_group().status().state == gw::placement_state::rescheduling);
  groups[0].remove();
  CHECK(groups[1].wait(60s));
}

TEST_CASE("a client's groups end with it unless they are detached, and with the driver in any case") {
  std::optional<idle_job> job{std::in_place, two_hosts, 2};
  std::optional first = job->client();
  gw::placement_client second = job->client();
  auto request = single_gpus(1);
  const auto own = first->create(request);
  request.name = "kept";
  request.detached = true;
  CHECK(first->create(request).wait(60s));
  CHECK_CONTAINS(support::error_of([&] { return second.create(request).wait(60s); }).what(), "named \"kept\" already");
  CHECK(support::error_of([&] { second.find("other"); }).code() == gw::errc::out_of_range);
  const auto next = second.create(single_gpus(1));
  CHECK_FALSE(next.wait(0s));
  first.reset();
  CHECK_FALSE(own.wait(60s));
  CHECK(next.wait(60s));
  CHECK(second.find("kept").wait(60s));

  const auto never = second.create(single_gpus(3));
  job.reset();
  CHECK_FALSE(never.wait(1h));
  CHECK(support::error_of([&] { second.find("kept"); }).code() == gw::errc::peer_lost);
}

TEST_CASE("a group that is found while it is being removed is reported as removed") {
  idle_job job{"127.0.0.1:1", 1};
  gw::placement_client client = job.client();
  auto request = single_gpus(1);
  request.name = "brief";
  for (int round = 0; round < 200; ++round) {
    const auto made = client.create(request);
    auto found = std::async(std::launch::async, [&] { return client.find("brief"); });
    found.wait_for(std::chrono::microseconds{2 * round});
    made.remove();
    try {
      const gw::placement_group group = found.get();
      REQUIRE(client.create(single_gpus(1)).wait(60s));  // This reply follows the update about the removal.
      REQUIRE(group.status().state == gw::placement_state::removed);
    } catch (const gw::error& too_late) {
      REQUIRE(too_late.code() == gw::errc::out_of_range);
    }
  }
}

TEST_CASE("removing a role's group ends the workers in it") {
  auto options = options_for(1, {.group = single_gpus(1)}, {{"GPU", 1}});
  options.placement.group->name = "train";
  running_job job{options, "127.0.0.1:1", script{"exec sleep 600"}};
  job.await("worker_started");
  const gw::placement_client client{job.address(), job.secret()};
  client.find("train").remove();
  CHECK_CONTAINS(failure_of(job.result()), "the placement group of role worker was removed");
}

}  // namespace
