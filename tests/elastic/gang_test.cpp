// Gangs: programs that do not use the library, whose workers start and restart together.

#include <algorithm>
#include <csignal>
#include <set>

#include <sys/resource.h>

#include <gangway/cluster/tf_config.hpp>

#include "elastic/running_job.hpp"

namespace {

using script = running_job::script;
using lines = std::vector<std::string>;

lines sorted(lines found) {
  std::ranges::sort(found);
  return found;
}

TEST_CASE("a gang's workers have Horovod's and torchrun's variables") {
  running_job job{{}, "127.0.0.1:2,127.0.0.2:1", script{R"(
    echo hvd $HOROVOD_RANK/$HOROVOD_SIZE $HOROVOD_LOCAL_RANK/$HOROVOD_LOCAL_SIZE \
      $HOROVOD_CROSS_RANK/$HOROVOD_CROSS_SIZE $HOROVOD_HOSTNAME
    echo torch $RANK/$WORLD_SIZE $LOCAL_RANK/$LOCAL_WORLD_SIZE $GROUP_RANK/$GROUP_WORLD_SIZE \
      $ROLE_RANK/$ROLE_WORLD_SIZE $TORCHELASTIC_RESTART_COUNT ${TF_CONFIG-none}
    echo master $MASTER_ADDR:$MASTER_PORT $TORCHELASTIC_RUN_ID)"}};
  CHECK(failure_of(job.result()).empty());
  CHECK(sorted(job.await_lines("hvd")) ==
        lines{"hvd 0/3 0/2 0/2 127.0.0.1", "hvd 1/3 1/2 0/1 127.0.0.1", "hvd 2/3 0/1 1/2 127.0.0.2"});
  CHECK(sorted(job.await_lines("torch")) ==
        lines{"torch 0/3 0/2 0/2 0/3 0 none", "torch 1/3 1/2 0/2 1/3 0 none", "torch 2/3 0/1 1/2 2/3 0 none"});
  CHECK(std::ranges::count(job.events("generation_ready").at(0).numbers("pids"), 0) == 0);
  const lines masters = job.await_lines("master 127.0.0.1:", 3);
  CHECK(std::ranges::count(masters, masters[0]) == 3);
  CHECK(std::stoi(masters[0].substr(masters[0].find(':') + 1)) > 0);
}

TEST_CASE("a gang that fails at once is still reported as a generation") {
  running_job job{{}, "127.0.0.1:1", script{"[ $TORCHELASTIC_RESTART_COUNT = 2 ]"}};
  const auto result = job.result();
  CHECK(failure_of(result).empty());
  CHECK(job.events("generation_ready").size() == 3);
  CHECK(result.generations.size() == 3);
}

TEST_CASE("a gang with roles has TF_CONFIG, and does not wait for an auxiliary role") {
  const std::vector<gw::role> roles{{.name = "chief", .max_workers = 1},
                                    {.name = "worker", .min_workers = 2, .max_workers = 2},
                                    {.name = "ps", .max_workers = 1, .auxiliary = true}};
  running_job job{{.roles = roles}, "127.0.0.1:2,127.0.0.2:2", script{R"(
    echo "$TF_CONFIG"
    echo place $RANK/$WORLD_SIZE $ROLE_NAME $ROLE_RANK/$ROLE_WORLD_SIZE
    until [ -e stop ] && [ $ROLE_NAME != ps ]; do sleep 0.01; done)"}};
  CHECK(sorted(job.await_lines("place", 4)) ==
        lines{"place 0/4 chief 0/1", "place 1/4 worker 0/2", "place 2/4 worker 1/2", "place 3/4 ps 0/1"});
  std::set<std::string> tasks, clusters, addresses;
  for (const std::string& line : job.await_lines("cluster", 4)) {
    const auto config = gw::tf_config::from_json(line);
    tasks.insert(fmt::format("{} {}", config.task->job, config.task->index));
    clusters.insert(config.cluster.to_json());
    addresses.insert(config.cluster.task_address(*config.task));
  }
  CHECK(tasks == std::set<std::string>{"chief 0", "ps 0", "worker 0", "worker 1"});
  CHECK(clusters.size() == 1);
  CHECK(addresses.size() == 4);

  ::kill(job.await_formed(1, "ps").front(), SIGKILL);
  job.await_lines("place", 8);
  job.folder.write("stop", "");
  const auto result = job.result();
  CHECK(failure_of(result).empty());
  CHECK(result.workers.back().role == "ps");
  CHECK(result.workers.back().ending == gw::fate::dismissed);
}

TEST_CASE("a gang is restarted as a whole after any change") {
  running_job job{{.heartbeat_timeout = 8s}, "127.0.0.1:2", script{R"(
    echo start $TORCHELASTIC_RESTART_COUNT of $WORLD_SIZE
    until [ -e stop ]; do sleep 0.01; done)"}};
  const auto before = job.await_formed(2);
  job.await_lines("start 0 of 2", 2);
  int size = 2;
  SECTION("a worker is killed") { ::kill(before[1], SIGKILL); }
  SECTION("a worker freezes") { ::kill(before[1], SIGSTOP); }
  SECTION("a host is added") {
    size = 3;
    job.set_hosts("127.0.0.1:2,127.0.0.2:1");
  }
  SECTION("a slot is withdrawn") {
    size = 1;
    job.set_hosts("127.0.0.1:1");
  }
  job.await_lines(fmt::format("start 1 of {}", size), size);
  job.folder.write("stop", "");
  const auto result = job.result();
  CHECK(failure_of(result).empty());
  CHECK(result.resets == 1);
  CHECK(result_of(result, before[0]).ending == gw::fate::dismissed);
}

TEST_CASE("a gang that always fails ends with the failure of its own worker") {
  running_job job{{.backoff = 1ms}, "localhost:3", script{"[ $RANK = 1 ] && exit 3; exec sleep 600"}};
  const std::string failure = failure_of(job.result());
  CHECK(failure.starts_with("rank 1 "));
  CHECK_CONTAINS(failure, "exited with status 3");
}

TEST_CASE("output arrives in whole lines, including an unterminated last line") {
  running_job job{{}, "localhost:3", script{R"(
    for part in a b c; do printf $part$RANK; sleep 0.01; done; echo; seq 20000; printf last >&2)"}};
  job.result();
  CHECK(sorted(job.await_lines("b")) == lines{"a0b0c0", "a1b1c1", "a2b2c2"});
  CHECK(job.await_lines("last") == lines(3, "last"));
  CHECK(job.await_lines("").size() == 3 * 20002);
}

TEST_CASE("the soft limit on descriptors does not limit the size") {
  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_NOFILE, &usual) == 0);
  const rlimit low{128, usual.rlim_max};
  REQUIRE(::setrlimit(RLIMIT_NOFILE, &low) == 0);
  running_job job{{}, "localhost:60", script{"exec sleep 600"}};
  job.await_formed(60);
  CHECK(job.events("worker_lost").empty());
  ::setrlimit(RLIMIT_NOFILE, &usual);
}

TEST_CASE("an interrupt is passed on, and the workers have time to act on it") {
  running_job job{{}, "localhost:2", script{"trap 'echo tidied; exit' INT; echo ready; while :; do sleep 0.01; done"}};
  job.await_lines("ready", 2);
  job.interrupt(SIGINT);
  CHECK_CONTAINS(failure_of(job.result()), "stopped by signal 2");
  CHECK(job.await_lines("tidied").size() == 2);
}

TEST_CASE("a program started as a gang regroups in place if it uses the library") {
  running_job job{{}, "localhost:3", {}, true};
  job.await_lines("has committed", 3);
  const auto before = job.status().workers;
  ::kill(before.at(2).pid, SIGKILL);
  job.await("worker_lost");
  const auto after = job.await_group(3);
  CHECK(after[0] == before[0].pid);
  CHECK(after[1] == before[1].pid);
  job.finish();
}

}  // namespace
