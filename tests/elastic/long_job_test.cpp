// The driver's memory stays bounded in a long job.

#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

#include "support/catch.hpp"

TEST_CASE("a job that has seen many workers come and go lists only the last thousand") {
  namespace control = gangway::detail::control;
  control::driver_machine driver{{}, {}, {}};
  for (int pid = 1; pid <= 1200; ++pid) {
    driver.on_message(pid, control::worker_hello{.host = "external", .pid = pid});
    driver.on_message(pid, control::goodbye{});
    driver.on_closed(pid);
    driver.take_effects();
  }
  driver.stop({gangway::errc::revoked, "enough"});
  const auto result = std::get<gangway::job_result>(driver.take_effects().back());
  REQUIRE(result.workers.size() == 1000);
  CHECK(result.earlier_workers == 200);
  CHECK(result.workers.front().pid == 201);
  CHECK(result.workers.back().pid == 1200);
}

TEST_CASE("a host is forgotten an hour after it has gone, unless it is blacklisted") {
  namespace control = gangway::detail::control;
  control::driver_state job{{.host_failure_limit = 1}, {}};
  job.generations = 1;
  control::host_table hosts{job, 0};
  hosts.on_discovery({{"stays", 1}, {"goes", 1}, {"blacklisted", 1}});
  for (const char* name : {"stays", "goes", "blacklisted"}) hosts.find_or_add(name);
  hosts.record_failure(hosts.find_or_add("blacklisted"), {});
  hosts.on_discovery({{"stays", 1}});
  job.now += std::chrono::minutes{59};
  hosts.prune();
  CHECK(hosts.records.size() == 3);
  job.now += std::chrono::minutes{2};
  hosts.prune();
  CHECK(hosts.records.size() == 2);
  CHECK_FALSE(hosts.records.contains("goes"));
}
