#include <gangway/elastic/detail/driver/state/host_table.hpp>

#include "support/catch.hpp"

namespace {

/// A host whose workers lose those of another, with a heartbeat timeout of 2 s.
class parted_host {
 public:
  using worker = gangway::detail::control::worker_record;

  parted_host() {
    hosts_.discovered({{"parted", 2}});
    hosts_.named("parted");
  }

  worker& hire() { return job_.enrol(0, "parted", 0, 0); }

  void commit(worker& member) {
    member.progressed = job_.now;
    hosts_.note_progress(member);
  }

  void pass(int seconds) { job_.now += std::chrono::seconds{seconds}; }

  /// Gives the seconds for which the host then rests.
  double evict(const worker& member) {
    job_.effects.clear();
    hosts_.note_eviction(member);
    if (hosts_.is_open(hosts_.of(member))) return 0;
    return std::get<gangway::event>(job_.effects.at(0)).real("seconds");
  }

  double evict_newcomer_after(int seconds) {
    pass(seconds);
    return evict(hire());
  }

 private:
  gangway::detail::control::registry job_{
      {.elastic_timeout = std::chrono::seconds{600}, .heartbeat_timeout = std::chrono::seconds{2}},
      gangway::clock::time_point{std::chrono::hours{1}}};
  gangway::detail::control::host_roll hosts_{job_, 0};
};

}  // namespace

TEST_CASE("a host that stays cut off from another rests ever longer, up to a quarter of the elastic timeout") {
  parted_host host;
  for (const double rest : {0, 8, 32, 128, 150, 150}) CHECK(host.evict_newcomer_after(200) == rest);
}

TEST_CASE("a cut that had healed does not count against a host in the next") {
  parted_host host;
  for (int cut = 0; cut < 4; ++cut) {
    CHECK(host.evict_newcomer_after(200) == 0);
    host.pass(1);
    host.commit(host.hire());
  }
}

TEST_CASE("an old worker's commits do not show that a cut has healed for others") {
  parted_host host;
  auto& old = host.hire();
  CHECK(host.evict_newcomer_after(200) == 0);
  host.pass(1);
  host.commit(old);
  CHECK(host.evict_newcomer_after(200) == 8);
}
