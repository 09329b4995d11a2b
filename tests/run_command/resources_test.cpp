// `gangway run` with resources, and `gangway place`.

#include <sched.h>

#include <gangway/core/detail/os/run_command.hpp>

#include "gangway_command.hpp"
#include "probe/fake_host.hpp"
#include "support/scratch.hpp"

using namespace support;

TEST_CASE("run assigns each worker devices from the command's own CUDA_VISIBLE_DEVICES") {
  gangway::command job =
      gangway_command({"run", "-n", "2", "--no-prefix", "--resources", "GPU=3", "--resources-per-worker", "GPU=1",
                       "--strategy", "pack", "sh", "-c", "echo $LOCAL_RANK $CUDA_VISIBLE_DEVICES"});
  job.environment["CUDA_VISIBLE_DEVICES"] = "4,6,7";
  CHECK(sorted_lines(gangway::detail::run_command(job, std::chrono::minutes{2}).output) == words{"0 4,6", "1 4,6"});

  job.environment["CUDA_VISIBLE_DEVICES"] = "4,6";
  const auto refused = gangway::detail::run_command(job, std::chrono::minutes{2});
  CHECK(refused.status.code == 1);
  CHECK_CONTAINS(refused.errors, "CUDA_VISIBLE_DEVICES");
}

TEST_CASE("run can hide the other workers' devices") {
  gangway::command job =
      gangway_command({"run", "-n", "2", "--no-prefix", "--resources", "GPU=2", "--resources-per-worker", "GPU=1",
                       "--own-devices-only", "sh", "-c", "echo $LOCAL_RANK $CUDA_VISIBLE_DEVICES"});
  job.environment["CUDA_VISIBLE_DEVICES"] = "3,5";  // Not those of the test above, which may be running too.
  CHECK(sorted_lines(gangway::detail::run_command(job, std::chrono::minutes{2}).output) == words{"0 3", "1 5"});
}

TEST_CASE("run can pin a worker near its devices") {
  const int cpu = ::sched_getcpu();
  const fake_host host;
  host.install_neuron_ls(fmt::format(R"([{{"nc_count": 1, "cpu_affinity": "{}"}}])", cpu));
  gangway::command job = gangway_command({"run", "--no-prefix", "--resources-per-worker", "neuron_cores=1",
                                          "--pin-cpus", "grep", "Cpus_allowed_list", "/proc/self/status"});
  job.environment["PATH"] = (host / "bin").string() + ":/usr/bin:/bin";
  CHECK(gangway::detail::run_command(job, std::chrono::minutes{2}).output ==
        fmt::format("Cpus_allowed_list:\t{}\n", cpu));
}

TEST_CASE("run reports a missing resource at once, and an invalid request as a usage error") {
  const auto lacking = run_to_end({"run", "--resources", "GPU=1", "--resources-per-worker", "gpu=1", "true"});
  CHECK(lacking.status.code == 1);
  CHECK_CONTAINS(lacking.errors, "lacks gpu: no node has any (did you mean GPU?)");
  CHECK(run_to_end({"run", "--resources-per-worker", "GPU=1.5", "true"}).status.code == 2);
  CHECK(run_to_end({"run", "--strategy", "tight", "true"}).status.code == 2);
}

TEST_CASE("place prints the nodes or the reason, and fails only for a bad file") {
  const scratch folder;
  const auto place = [&](const std::string& bundles) {
    folder.write("case.json", R"({"nodes": [{"name": "a", "resources": {"GPU": 2}}], "bundles": )" + bundles + "}");
    return run_to_end({"place", folder.path() / "case.json", "--json"});
  };
  CHECK(place(R"([{"GPU": 0.6}, {"GPU": 0.6}])").output ==
        R"({"placed":true,"outcome":"placed","bundle_nodes":["a","a"],"bundle_devices":[{"GPU":[0]},{"GPU":[1]}]})"
        "\n");
  CHECK(run_to_end({"place", folder.path() / "case.json"}).output == "bundle 0: a, GPU 0\nbundle 1: a, GPU 1\n");
  const auto unplaced = place(R"([{"GPU": 4}])");
  CHECK(unplaced.status.success());
  CHECK_CONTAINS(unplaced.output, R"("placed":false,"outcome":"never","reason":"bundle 0 {GPU=4} lacks GPU)");
  CHECK_CONTAINS(place(R"([{"GPU": 1}], "Strategy": "SPREAD")").errors,
                 "Strategy is not known (did you mean strategy?)");
  CHECK_CONTAINS(place(R"([{"GPU": 1}], "selector": [{"zone": "x"}])").errors, "(did you mean selectors?)");
  const auto refused = place(R"([{"GPU": -1}])");
  CHECK(refused.status.code == 1);
  CHECK_CONTAINS(refused.errors, "case.json: bundle 0 asks for -1");
}
