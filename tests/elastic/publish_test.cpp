// `worker::publish`, `worker::publish_part`, and what an evicted worker can still do.

#include <future>
#include <random>

#include <gangway/discovery/fixed.hpp>
#include <gangway/elastic/detail/driver/state/published_texts.hpp>
#include <gangway/elastic/detail/worker/result_sender.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/inproc.hpp>

#include "support/catch.hpp"

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;

std::string output_of_three(const std::function<void(gw::worker&, gw::process_group&)>& body) {
  const gw::job<gw::discovery::fixed, gw::transport::inproc> job{gw::discovery::fixed{"localhost:3"},
                                                                 {.min_workers = 3}};
  const auto result =
      job.execute([&](gw::worker& self) { self.elastic([&](gw::process_group& group) { body(self, group); }); });
  REQUIRE_FALSE(result.failure);
  return result.output;
}

TEST_CASE("a member's texts append, and those that differ appear in rank order") {
  CHECK(output_of_three([](gw::worker& self, gw::process_group& group) {
          self.publish("rank ");
          self.publish(group.rank() == 1 ? "one;" : "even;");
        }) == "rank even;rank one;");
}

TEST_CASE("parts appear even if they are equal, between the texts before and after them") {
  CHECK(output_of_three([](gw::worker& self, gw::process_group& group) {
          if (group.rank() == 2) self.publish("head,");
          self.publish_part(group.rank() == 0 ? "a" : "b");
          self.publish_part(",");
          self.publish("foot");
        }) == "head,a,b,b,foot");
}

TEST_CASE("what a failed generation has published is dropped") {
  CHECK(output_of_three([](gw::worker& self, gw::process_group& group) {
          self.publish_part(std::string(group.generation() == 1 ? 5 << 20 : 1, 'x'));
          if (group.generation() == 1) group.revoke({gw::errc::revoked, "once more"});
          group.barrier();
        }) == "xxx");
}

TEST_CASE("a large text goes in small steps, and equals itself however it is split into calls") {
  namespace control = gw::detail::control;
  std::mt19937 random{1};
  std::string text(7 << 20, ' ');
  for (std::size_t at = 0; at < text.size(); at += 1000) text[at] = static_cast<char>(random());
  control::published_texts received;
  for (const int rank : {1, 0, 2}) {
    control::driver_session session{{}, control::heartbeat{}, 1s};
    control::result_sender sender;
    for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
      length = random() % (3 << 20);
      sender.add(text.substr(at, length), false);
    }
    if (rank == 2) sender.add("!", false);
    sender.close({});
    for (bool is_done = false; !is_done;) {
      sender.send(session);
      const auto messages = session.take_messages();
      REQUIRE_FALSE(messages.empty());
      std::size_t bytes = 0;
      for (const control::message& each : messages) {
        if (const auto* piece = std::get_if<control::published_result>(&each)) {
          received.add(rank, *piece);
          bytes += piece->text.size();
        }
      }
      CHECK(bytes < 3 << 20);
      sender.on_ack(bytes);
      is_done = std::holds_alternative<control::done>(messages.back());
    }
  }
  std::string output;
  received.append_to(output);
  CHECK((output == text + text + '!'));
}

TEST_CASE("the store refuses the writes of an evicted worker") {
  const bool connects_early = GENERATE(true, false);
  std::promise<void> evicted;
  const auto on_event = [&](const gw::event& what) {
    if (what.name == "job_warning" && what.text("cause").find("is stuck") != std::string::npos) evicted.set_value();
  };
  const gw::driver job{{.progress_timeout = 100ms, .on_event = on_event}};
  const auto inproc = gw::any_transport::of<gw::transport::inproc>();
  gw::worker stuck{inproc, {.address = job.address(), .secret = job.secret()}};
  gw::worker other{inproc, {.address = job.address(), .secret = job.secret(), .rank = 1}};
  other.store().set("key", "right");
  if (connects_early) stuck.store().set("early", "");
  other.cancel();
  CHECK_THROWS(stuck.elastic([&](gw::process_group& /*group*/) {
    REQUIRE(evicted.get_future().wait_for(60s) == std::future_status::ready);
    CHECK(stuck.store().get("key", 30s) == "right");
    CHECK_CONTAINS(support::error_of([&] { stuck.store().set("key", "stale"); }).what(), "evicted");
  }));
  CHECK(other.store().get("key", 30s) == "right");
}

}  // namespace
