// Drivers that can be replaced, fed one message at a time.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/elastic/detail/driver/driver_machine.hpp>
#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>

#include "support/catch.hpp"

namespace {

namespace gw = gangway;
using namespace gangway::detail::control;
using namespace std::chrono_literals;

constexpr gw::clock::time_point start{1h};

/// A driver on the host `a`. The arbiter takes each of its records at once, while `may_save` is set.
class driver_under_test {
 public:
  explicit driver_under_test(driver_term term, const gw::job_options& options = {})
      : machine{options, {.own_host = "a", .term = std::move(term)}, start} {}

  void receive(connection_id connection, const message& what) {
    machine.on_message(connection, what);
    step();
  }

  void pass(gw::duration length) {
    for (const auto end = now_ + length; now_ < end; step()) machine.set_time(now_ += 50ms);
  }

  template <class Message>
  std::vector<Message> sent() const {
    std::vector<Message> found;
    for (const send_message& each : messages_) {
      if (const auto* wanted = std::get_if<Message>(&each.what)) found.push_back(*wanted);
    }
    return found;
  }

  driver_machine machine;
  bool may_save = true;
  std::size_t longest_record = 0;
  std::string failure;

 private:
  void step() {
    for (const effect& each : machine.take_effects()) {
      if (const auto* sending = std::get_if<send_message>(&each)) messages_.push_back(*sending);
      if (const auto* result = std::get_if<gw::job_result>(&each)) failure = result->failure.value().what();
      if (const auto* saving = std::get_if<save_record>(&each)) {
        longest_record = std::max(longest_record, saving->record.state.size());
        serial_ = saving->serial;
      }
    }
    if (may_save) machine.on_record_saved(serial_);
  }

  gw::clock::time_point now_ = start;
  std::uint64_t serial_ = 0;
  std::vector<send_message> messages_;
};

/// Follows a driver on `b` that has started worker 1 on `a` and worker 2 on `b`. Each has an agent of that number.
driver_term second_term() {
  job_record record{.last_worker = 2, .last_agent = 2, .contacts = {host_key("a"), host_key("b")}, .own_host = "b"};
  record.roles.push_back({.workers = {{{1, 2}}}, .has_run = true});
  record.agents = {{{1, 2}}};
  return {.epoch = 2, .inherited = saved_record{stamp_record(encode_record(record), start)}};
}

/// The agent's connection is 10 more than its number.
void return_host(driver_under_test& driver, const std::string& name, std::uint32_t number, bool has_ended = false) {
  driver.receive(number, join_request{.name = name, .slots = 1, .agents = {number}});
  driver.receive(10 + number,
                 agent_hello{.agent = number, .host = name, .workers = {{{number, "worker"}, 100, has_ended}}});
}

create_group_request group_of(std::size_t bundles) {
  gw::placement_request request;
  request.bundles.resize(bundles, gw::resource_map{{"CPU", 1}});
  return {request};
}

}  // namespace

TEST_CASE("after an outage a successor keeps the workers of hosts that are late, or not listed yet") {
  driver_term term = second_term();
  term.time_to_return = 3s;
  driver_under_test driver{term};
  driver.machine.on_discovery({});
  return_host(driver, "a", 1);
  driver.pass(2s);
  return_host(driver, "b", 2);
  driver.machine.on_discovery({{"a", 1}});
  driver.pass(2s);
  CHECK(driver.sent<dismissal>().empty());
  CHECK(driver.sent<signal_worker>().empty());

  SECTION("but not for ever") {
    for (int second = 0; second < 10; ++second) {
      for (const connection_id connection : {1, 2, 11, 12}) driver.receive(connection, heartbeat{});
      driver.pass(1s);
    }
    REQUIRE(driver.sent<signal_worker>().size() == 1);
    CHECK(driver.sent<signal_worker>().front().worker == 2);
  }
}

TEST_CASE("a driver that may have been replaced turns no agent or worker away") {
  driver_under_test driver{{.epoch = 1}};
  driver.may_save = false;
  driver.receive(1, worker_hello{.worker = 7});
  driver.receive(2, agent_hello{.agent = 7});
  driver.pass(1s);
  CHECK(driver.sent<dismissal>().empty());
  driver.may_save = true;
  driver.pass(1s);
  CHECK(driver.sent<dismissal>().size() == 2);
}

TEST_CASE("a worker that exits with 0 before it has reached a successor is replaced") {
  driver_under_test driver{second_term()};
  driver.machine.on_discovery({{"a", 1}});
  return_host(driver, "a", 1, true);
  driver.receive(11, worker_exited{.worker = 1});
  driver.pass(1s);
  CHECK(driver.sent<start_worker>().size() == 1);
}

TEST_CASE("a takeover does not make an old eviction count as a recent one") {
  driver_state first{{}, start};
  host_table before{first, 0};
  before.find_or_add("a");
  before.note_eviction(first.workers.add(0, "a", 0, 0, first.now));
  job_record record;
  before.add_to(record);

  driver_state second{{}, start + 5h};
  host_table after{second, 0};
  after.restore(read_record(stamp_record(encode_record(record), start + 1h), second.now));
  worker_record& evicted = second.workers.add(0, "a", 0, 0, second.now);
  evicted.last_progress = second.now;
  after.note_eviction(evicted);
  CHECK(after.can_schedule_now(after.of(evicted)));
}

TEST_CASE("the record never outgrows the arbiter") {
  constexpr std::size_t limit = 4000;
  driver_under_test driver{{.epoch = 1, .max_state_bytes = limit}, {.nodes = {gw::node{}}}};
  const auto admit_clients_with_groups = [&](int count, auto&& after_each) {
    for (int client = 1; client <= count; ++client) {
      driver.machine.on_message(client, client_hello{});
      driver.machine.on_message(client, group_of(10));
      after_each();
    }
    driver.pass(1s);
  };
  driver.pass(1s);

  SECTION("a group that does not fit is refused") {
    admit_clients_with_groups(40, [&] { driver.pass(100ms); });
    const auto replies = driver.sent<create_group_reply>();
    REQUIRE(replies.size() == 40);
    CHECK_FALSE(replies.front().refusal);
    CHECK_CONTAINS(replies.back().refusal.value().message, "remove other groups");
    CHECK(driver.failure.empty());
  }
  SECTION("also if many come at once") {
    admit_clients_with_groups(40, [] {});
    CHECK(driver.sent<create_group_reply>().at(39).refusal);
    CHECK(driver.failure.empty());
  }
  SECTION("a record that grows too long in another way ends the job") {
    for (int host = 1; host <= 1100; ++host) {
      driver.machine.on_message(host, join_request{.name = "h" + std::to_string(host), .slots = 1});
    }
    driver.pass(1s);
    CHECK_CONTAINS(driver.failure, "the job's record has grown to");
  }
  CHECK(driver.longest_record <= limit);
}
