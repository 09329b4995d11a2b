// A custom discovery policy. It is checked with the conformance suite, and then adds a host to a running job.
#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>

#include <gangway/job.hpp>
#include <gangway/testing/discovery_conformance.hpp>
#include <gangway/transport/inproc.hpp>

namespace gw = gangway;
using namespace std::chrono_literals;

/// Simulates the system that knows your machines: an autoscaler, a database, a cloud's API.
class inventory {
 public:
  /// `std::nullopt` simulates an outage.
  void set(std::optional<gw::host_list> machines) {
    const std::lock_guard lock{mutex_};
    machines_ = std::move(machines);
  }
  std::optional<gw::host_list> get() const {
    const std::lock_guard lock{mutex_};
    return machines_;
  }

 private:
  mutable std::mutex mutex_;
  std::optional<gw::host_list> machines_;
};

/// A discovery policy needs only this one member function.
struct from_inventory {
  const inventory* source;

  gw::host_list discover(gw::deadline /*until*/) const {
    const auto machines = source->get();
    // An empty list would withdraw every host. An exception leaves the job as it is.
    if (!machines) throw std::runtime_error{"the inventory is out of order"};
    return *machines;
  }
};

int main(int argc, char** argv) {
  const gw::host_list one_host{{"127.0.0.2", 2}};
  const gw::host_list two_hosts{{"127.0.0.2", 2}, {"127.0.0.3", 3}};
  inventory machines;
  machines.set(one_host);

  gw::testing::check_discovery(from_inventory{&machines}, one_host,
                               {.set_hosts = [&](const gw::host_list& hosts) { machines.set(hosts); },
                                .break_source = [&] { machines.set(std::nullopt); }});
  fmt::print("the policy keeps the contract\n");

  // With this transport the workers are threads, so they can reach the inventory.
  const gw::job<from_inventory, gw::transport::inproc> job{from_inventory{&machines}, {.discovery_interval = 10ms}};
  return job.run(argc, argv, [&](gw::worker& worker) {
    gw::state<int> rounds;
    worker.elastic(rounds, [&](gw::process_group& group) {
      if (group.rank() == 0) fmt::print("{} workers\n", group.size());
      machines.set(two_hosts);
      // A host that is added takes effect at a commit, which exits this function. It is then called with the new group.
      for (; group.size() < 5; ++*rounds) rounds.commit();
      worker.publish("the job has grown\n");
    });
  });
}
