// A host that stays partitioned from another is cordoned, with exponential backoff.

#include <gangway/elastic/detail/driver/state/host_table.hpp>

#include "support/catch.hpp"

namespace {

/// A host whose workers lose contact with those of another host. The heartbeat timeout is 2 s.
class partitioned_host {
 public:
  using worker = gangway::detail::control::worker_record;

  partitioned_host() {
    hosts_.on_discovery({{"partitioned", 2}});
    hosts_.find_or_add("partitioned");
  }

  worker& add_worker() { return job_.workers.add(0, "partitioned", 0, 0, job_.now); }

  void commit(worker& member) {
    member.last_progress = job_.now;
    hosts_.note_commit(member);
  }

  void pass(int seconds) { job_.now += std::chrono::seconds{seconds}; }

  /// Returns the seconds for which the host is then cordoned.
  double evict(const worker& member) {
    job_.effects.take();
    hosts_.note_eviction(member);
    if (hosts_.can_schedule_now(hosts_.of(member))) return 0;
    return std::get<gangway::event>(job_.effects.take().at(0)).real("seconds");
  }

  double evict_newcomer_after(int seconds) {
    pass(seconds);
    return evict(add_worker());
  }

 private:
  gangway::detail::control::driver_state job_{
      {.elastic_timeout = std::chrono::seconds{600}, .heartbeat_timeout = std::chrono::seconds{2}},
      gangway::clock::time_point{std::chrono::hours{1}}};
  gangway::detail::control::host_table hosts_{job_, 0};
};

}  // namespace

TEST_CASE("a host that stays partitioned is cordoned for longer each time, up to a quarter of the elastic timeout") {
  partitioned_host host;
  for (const double seconds : {0, 8, 32, 128, 150, 150}) CHECK(host.evict_newcomer_after(200) == seconds);
}

TEST_CASE("a partition that has healed does not count towards the next cordon") {
  partitioned_host host;
  for (int round = 0; round < 4; ++round) {
    CHECK(host.evict_newcomer_after(200) == 0);
    host.pass(1);
    host.commit(host.add_worker());
  }
}

TEST_CASE("an old worker's commits do not show that a partition has healed for other workers") {
  partitioned_host host;
  auto& old = host.add_worker();
  CHECK(host.evict_newcomer_after(200) == 0);
  host.pass(1);
  host.commit(old);
  CHECK(host.evict_newcomer_after(200) == 8);
}
