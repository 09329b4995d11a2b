// torchrun's command lines, with programs that need no PyTorch.
#include <filesystem>

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/launch/torchrun.hpp>

#include "gangway_command.hpp"
#include "support/reserved_port.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

/// Runs a job with `echo` in place of Python, and returns its output lines, sorted.
words printed_by(words arguments, const std::map<std::string, std::optional<std::string>>& variables = {}) {
  arguments.insert(arguments.begin(), {"run", "--no-prefix"});
  gangway::command job = gangway_command(std::move(arguments));
  job.environment = variables;
  job.environment.try_emplace("PYTHON_EXEC", "echo");
  const auto result = gangway::detail::run_command(job, std::chrono::minutes{2});
  INFO(result.errors);
  REQUIRE(result.status.success());
  return sorted_lines(result.output);
}

}  // namespace

TEST_CASE("torchrun's flags size the job, in either spelling or from variables") {
  const auto script = "echo $RANK/$WORLD_SIZE $TORCHELASTIC_MAX_RESTARTS $TORCHELASTIC_RUN_ID $ROLE_NAME";
  const words expected{"0/2 3 seven trainer", "1/2 3 seven trainer"};
  CHECK(printed_by({"--standalone", "--nproc-per-node", "2", "--max-restarts", "3", "--rdzv-id", "seven", "--role",
                    "trainer", "--monitor-interval", "5", "sh", "-c", script}) == expected);
  CHECK(printed_by({"--nnodes=1", "--nproc_per_node", "2", "--max_restarts=3", "--rdzv_id", "seven", "--role=trainer",
                    "--master_port", "0", "--rdzv_endpoint", "", "--no_python", "sh", "-c", script}) == expected);
  CHECK(printed_by({"--role=trainer", "sh", "-c", script},
                   {{"PET_NPROC_PER_NODE", "2"}, {"PET_MAX_RESTARTS", "3"}, {"PET_RDZV_ID", "seven"}}) == expected);
  CHECK(printed_by({"--nnodes=1:2", "--nproc-per-node=2", "-H", "127.0.0.2,127.0.0.3,127.0.0.4", "echo", "x"}).size() ==
        4);
}

TEST_CASE("the words of --nproc-per-node count GPUs, other accelerators or CPUs") {
  using gangway::torchrun_workers_per_node;
  gangway::inventory host{.amounts = {{"CPU", 6.5}}};
  CHECK(torchrun_workers_per_node(host, "auto") == 6);
  host.pools.push_back({.kind = "TPU", .devices = std::vector<gangway::device>(4)});
  CHECK(torchrun_workers_per_node(host, "auto") == 4);
  CHECK_THROWS_AS(torchrun_workers_per_node(host, "gpu"), gangway::error);
  host.pools.push_back({.kind = "GPU", .devices = std::vector<gangway::device>(2)});
  for (const char* kind : {"auto", "gpu", "xpu"}) CHECK(torchrun_workers_per_node(host, kind) == 2);
  CHECK(torchrun_workers_per_node(host, "cpu") == 6);
  CHECK_THROWS_AS(torchrun_workers_per_node(host, "all"), gangway::error);
  CHECK(!printed_by({"--nproc-per-node=cpu", "--rdzv-conf", "is_host = TRUE; timeout=5", "echo", "x"}).empty());
}

TEST_CASE("a script or a module is run by Python") {
  const scratch folder;
  const std::string script = folder.write("train.py", "");
  const std::string runnable = folder.write("run.py", "#!/bin/sh\necho by itself\n");
  std::filesystem::permissions(runnable, std::filesystem::perms::owner_all);
  CHECK(printed_by({script, "-m", "--nnodes"}) == words{"-u " + script + " -m --nnodes"});
  CHECK(printed_by({"-m", "package.train", "a b"}) == words{"-u -m package.train a b"});
  CHECK(printed_by({runnable}) == words{"by itself"});
  CHECK(printed_by({"--standalone", runnable}) == words{"-u " + runnable});
  CHECK(printed_by({"--standalone", "--no-python", runnable}) == words{"by itself"});
}

TEST_CASE("PyTorch's store is served only to the jobs that need it") {
  const scratch folder;
  const std::string script = "#!/bin/sh\necho $TORCHELASTIC_USE_AGENT_STORE\n";
  const std::string python = folder.write("python3.99", script), other = folder.write("other", script);
  const std::string wrapper = folder.write("train", "#!/bin/sh\nexec \"" + python + "\"\n");
  const std::string outer = folder.write("outer.sh", "exec " + wrapper + "\n");
  const std::string not_python = folder.write("c++", script + "# Unlike python\nPYTHONPATH=\n");
  for (const auto& file : {python, wrapper}) std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  CHECK(printed_by({"sh", other}) == words{"False"});
  CHECK(printed_by({"--torch-store", "sh", other}) == words{"True"});
  CHECK(printed_by({"--nproc-per-node=1", "sh", other}) == words{"True"});
  CHECK(printed_by({python}) == words{"True"});
  for (const char* name : {"python3.13t", "python3-dbg"}) {
    CHECK(printed_by({"sh", folder.write(name, script).string()}) == words{"True"});
  }
  CHECK(printed_by({wrapper}) == words{"True"});
  CHECK(printed_by({"sh", outer}) == words{"True"});
  CHECK(printed_by({"sh", not_python}) == words{"False"});
  CHECK(printed_by({"--", "sh", "-c", "X=1 " + python}) == words{"True"});
  CHECK(printed_by({"--no-torch-store", python}) == words{"False"});
}

TEST_CASE("commands that name one endpoint form one job") {
  const scratch folder;
  const reserved_port port;
  const bool by_rank = GENERATE(false, true);
  const auto node = [&](int rank) {
    const std::string number = std::to_string(port.number());
    words flags = by_rank ? words{"--master-port", number, "--node-rank", std::to_string(rank)}
                          : words{"--rdzv-backend=c10d", "--rdzv-endpoint=localhost:" + number};
    flags.insert(flags.end(), {"--nnodes=3", "--nproc-per-node=2", "--no-prefix"});
    gangway::command made = job_command(flags, shell("echo $RANK/$WORLD_SIZE $GROUP_RANK/$GROUP_WORLD_SIZE"));
    made.environment["GANGWAY_SECRET_FILE"] = folder / "secret";
    return made;
  };
  running_program last{node(2)}, first{node(0)}, middle{node(1)};
  for (running_program* each : {&first, &middle, &last}) require_exit(*each, 0);
  CHECK(sorted_lines(first.output + middle.output + last.output) ==
        words{"0/6 0/3", "1/6 0/3", "2/6 1/3", "3/6 1/3", "4/6 2/3", "5/6 2/3"});
}

TEST_CASE("with torchrun's flags a failed job is not restarted by default") {
  running_program job{job_command({"--standalone"}, shell("echo started; exit 3"))};
  require_exit(job, 1);
  CHECK(sorted_lines(job.output).size() == 1);
}

TEST_CASE("an invalid torchrun flag is a usage error") {
  const std::vector<std::pair<words, const char*>> cases{
      {{"--nnodes=0"}, "MIN:MAX"},
      {{"--nnodes=3:2"}, "MIN:MAX"},
      {{"--nnodes=1:2:3"}, "MIN:MAX"},
      {{"--nproc-per-node=all"}, "auto, cpu, gpu"},
      {{"--nnodes=2"}, "need --rdzv-endpoint"},
      {{"--nnodes=2", "--standalone"}, "one node"},
      {{"--nnodes=2", "--node-rank=2"}, "less than --nnodes"},
      {{"--nnodes=2", "--rdzv-endpoint=localhost:0"}, "HOST:PORT"},
      {{"--nnodes=2", "--master-addr=-x"}, "HOST:PORT"},
      {{"--nnodes=2", "--master-addr=localhost", "-H", "localhost"}, "no other flag"},
      {{"--rdzv-backend=etcd"}, "--etcd"},
      {{"--rdzv-conf=is_host=maybe"}, "true or false"},
      {{"--rdzv-conf=timeout"}, "KEY=VALUE"},
      {{"--nnodes=1", "-n", "2"}, "excludes"},
      {{"--tee=0:4"}, "0:1,1:2"},
      {{"--local-ranks-filter=first"}, "local ranks"},
      {{"--numa-binding=near"}, "core-complex"},
      {{"--signals-to-handle=SIGTERM,SIGKILL"}, "SIGKILL"},
      {{"--logs-specs=mine"}, "Python plug-in"},
      {{"--event-log-handler=mine"}, "Python plug-in"},
      {{"--rdzv=c10d"}, "--rdzv"},
      {{"-m", "--no-python"}, "excludes"}};
  for (auto [arguments, cause] : cases) {
    arguments.insert(arguments.begin(), "run");
    arguments.emplace_back("true");
    const auto result = run_to_end(arguments);
    CHECK_CONTAINS(result.errors, cause);
    CHECK(result.status.shell_code() == 2);
  }
}
