// torchrun's `--numa-binding`, on a simulated machine.
#include <numeric>
#include <vector>

#include <gangway/core/error.hpp>
#include <gangway/launch/detail/torchrun/numa_cpus.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

TEST_CASE("each NUMA binding selects the CPUs that torchrun does") {
  // Two sockets with two nodes each. A node has four cores under two caches, and CPUs N and N + 16 share a core.
  const support::scratch root;
  for (int cpu = 0; cpu < 32; ++cpu) {
    const int core = cpu % 16;
    const auto span_of = [&](int cores) {
      const int first = core / cores * cores;
      return fmt::format("{}-{},{}-{}\n", first, first + cores - 1, first + 16, first + cores + 15);
    };
    const auto write = [&](const char* name, const std::string& text) {
      root.write(fmt::format("sys/devices/system/cpu/cpu{}/{}", cpu, name), text);
    };
    root.write(fmt::format("sys/devices/system/node/node{}/cpulist", core / 4), span_of(4));
    write("topology/physical_package_id", std::to_string(core / 8));
    write("topology/thread_siblings_list", span_of(1));
    write("cache/index0/level", "1");
    write("cache/index0/shared_cpu_list", span_of(1));
    write("cache/index3/level", "3");
    write("cache/index3/shared_cpu_list", span_of(2));
  }
  using cpus = std::vector<int>;
  using enum gangway::numa_binding;
  using gangway::detail::numa_cpus;
  gangway::detail::numa_host host{.gpu_nodes = {0, 3, 0, 0}, .allowed_cpus = cpus(32), .root = root / ""};
  std::iota(host.allowed_cpus.begin(), host.allowed_cpus.end(), 0);
  std::erase(host.allowed_cpus, 17);

  CHECK(numa_cpus(host, node, 0) == cpus{0, 1, 2, 3, 16, 18, 19});
  CHECK(numa_cpus(host, gangway::numa_binding::socket, 1) ==
        cpus{8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 26, 27, 28, 29, 30, 31});
  CHECK(numa_cpus(host, exclusive, 0) == cpus{0, 1, 16});
  CHECK(numa_cpus(host, exclusive, 2) == cpus{2, 18});
  CHECK(numa_cpus(host, exclusive, 3) == cpus{3, 19});
  CHECK(numa_cpus(host, core_complex, 0) == cpus{2, 3, 18, 19});  // The larger cache goes first.
  CHECK(numa_cpus(host, core_complex, 2) == cpus{0, 1, 16});
  CHECK(numa_cpus(host, core_complex, 3) == cpus{2, 3, 18, 19});

  CHECK_THROWS_AS(numa_cpus(host, node, 4), gangway::error);
  host.allowed_cpus = {0, 1};
  CHECK_THROWS_AS(numa_cpus(host, exclusive, 0), gangway::error);
  CHECK_THROWS_AS(numa_cpus(host, node, 1), gangway::error);
}
