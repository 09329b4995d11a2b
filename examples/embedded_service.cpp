// A service with its own `main` that embeds a worker. Used this way, the library starts no process, handles no signal
// and prints nothing: this program's only output is its exit status.
//
// Given a driver's address, it joins that job with the secret in GANGWAY_SECRET_FILE. Otherwise it runs a driver too.
#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <string>

#include <gangway/elastic/driver.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;
using namespace std::chrono_literals;

struct census {
  gw::work_items numbers{200'000};
  std::int64_t primes = 0;
};

bool is_prime(std::int64_t number) {
  for (std::int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number >= 2;
}

/// Another thread of the service could call `self.leave()` at any time, and no work would be lost.
void count_primes(const gw::join_options& job) {
  gw::worker self{gw::any_transport::of<gw::transport::automatic>(), job};
  gw::state<census> state;
  self.elastic(state, [&](gw::process_group& group) {
    while (!state->numbers.done()) {
      std::array<std::int64_t, 1> found{};
      for (const auto number : state->numbers.take(group, 1000)) found[0] += is_prime(number) ? 1 : 0;
      group.allreduce(found, gw::sum);
      state->primes += found[0];
      state.commit();
    }
    self.publish(std::to_string(state->primes));
  });
}

bool host_a_job() {
  const gw::driver driver{{.min_workers = 2}};
  const gw::join_options job{.address = driver.address(), .secret = driver.secret()};
  auto partner = std::async(std::launch::async, count_primes, job);
  count_primes(job);
  partner.get();
  const auto result = driver.wait(1min);
  return result && !result->failure && result->output == "17984";
}

int main(int argc, char** argv) {
  try {
    if (argc < 2) return host_a_job() ? 0 : 1;
    count_primes({.address = argv[1], .secret = gw::secret::from_environment()});
    return 0;
  } catch (const gw::error&) {
    return 1;  // A real service would pass `what()` to its own log.
  }
}
