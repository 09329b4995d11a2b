#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

#include "support/catch.hpp"

TEST_CASE("a job that has seen many workers come and go lists only the last thousand") {
  namespace control = gangway::detail::control;
  control::driver_machine driver{{}, {}, {}};
  for (int pid = 1; pid <= 1200; ++pid) {
    driver.receive(pid, control::worker_hello{.host = "guest", .pid = pid});
    driver.receive(pid, control::goodbye{});
    driver.closed(pid);
    driver.take_effects();
  }
  driver.stop({gangway::errc::revoked, "enough"});
  const auto result = std::get<gangway::job_result>(driver.take_effects().back());
  REQUIRE(result.workers.size() == 1000);
  CHECK(result.earlier_workers == 200);
  CHECK(result.workers.front().pid == 201);
  CHECK(result.workers.back().pid == 1200);
}

TEST_CASE("a host is forgotten an hour after it has gone, unless it is barred") {
  namespace control = gangway::detail::control;
  control::registry job{{.host_failure_limit = 1}, {}};
  job.generations = 1;
  control::host_roll hosts{job, 0};
  hosts.discovered({{"stays", 1}, {"goes", 1}, {"barred", 1}});
  for (const char* name : {"stays", "goes", "barred"}) hosts.named(name);
  hosts.charge(hosts.named("barred"), {});
  hosts.discovered({{"stays", 1}});
  job.now += std::chrono::minutes{59};
  hosts.forget_long_gone();
  CHECK(hosts.records.size() == 3);
  job.now += std::chrono::minutes{2};
  hosts.forget_long_gone();
  CHECK(hosts.records.size() == 2);
  CHECK_FALSE(hosts.records.contains("goes"));
}
