#include <future>
#include <vector>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/server.hpp>
#include <gangway/store/tcp.hpp>

#include "caller.hpp"
#include "caps.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using limits::caller;
using limits::mebibyte;

namespace {

using op = gw::detail::store_protocol::op;

struct own_store {
  explicit own_store(gw::detail::store_server_options options = {}) : server{key, std::move(options)} {}

  gw::store::tcp client() const { return {"127.0.0.1", port, key, 60s}; }

  caller bare_client() const {
    caller made{port};
    made.prove(key, gw::detail::store_protocol::proof_scope);
    made.say(op::validate, gw::detail::store_protocol::magic);
    return made;
  }

  gw::secret key = gw::secret::random();
  gw::detail::store_server server;
  std::uint16_t port = server.listen("127.0.0.1", 0);
};

bool vanishes(gw::store::tcp& store, std::string_view key) {
  const gw::deadline until = 60s;
  for (gw::detail::backoff pauses{1ms, 100ms}; store.get(key, 0s); pauses.pause(until)) {
    if (until.passed()) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("a member's keys go with its connection, and the user's stay") {
  const own_store store{{.transient_prefix = "gangway/"}};
  auto survivor = store.client();
  {
    auto doomed = store.client();
    doomed.claim("gangway/job/1/member/0", "doomed");
    doomed.set("weights", "kept");
    doomed.set("gangway/passed on", "doomed");
    survivor.erase("gangway/passed on");
    survivor.claim("gangway/passed on", "survivor");
    CHECK(doomed.claim("gangway/passed on", "doomed") == "survivor");
    CHECK(survivor.get("gangway/job/1/member/0", 0s) == "doomed");
  }
  CHECK(vanishes(survivor, "gangway/job/1/member/0"));
  CHECK(survivor.get("weights", 0s) == "kept");
  CHECK(survivor.get("gangway/passed on", 0s) == "survivor");
}

TEST_CASE("the store closes the connection of a host that has gone dark, and keeps one that is only idle") {
  const own_store store{{.host_timeout = 4s, .transient_prefix = "gangway/"}};
  auto watcher = store.client();
  auto idle = store.client();
  idle.set("gangway/idle", "here");
  const caller silent = store.bare_client();
  const caller owed_a_reply = store.bare_client();
  silent.say(op::set, "gangway/silent", "here");
  owed_a_reply.say(op::set, "gangway/owed", "here", op::wait, std::uint64_t{1}, "news");
  REQUIRE(watcher.get("gangway/silent", 60s));
  REQUIRE(watcher.get("gangway/owed", 60s));
  silent.go_dark();
  owed_a_reply.go_dark();
  watcher.set("news", "");
  CHECK(vanishes(watcher, "gangway/silent"));
  CHECK(vanishes(watcher, "gangway/owed"));
  CHECK(idle.get("gangway/idle", 0s) == "here");
}

TEST_CASE("a store request past a limit ends its connection before its bytes have come, and no other") {
  const own_store store;
  auto bystander = store.client();
  const std::string largest(8 * mebibyte, 'v');
  bystander.set("largest", largest);
  const limits::capped cap{384 * mebibyte};
  const caller greedy = store.bare_client();
  SECTION("a key") { greedy.say(op::get, std::uint64_t{8193}); }
  SECTION("a value") { greedy.say(op::set, "key", std::uint64_t{largest.size() + 1}); }
  SECTION("the longest value that can be declared") { greedy.say(op::set, "key", ~std::uint64_t{}); }
  SECTION("a number of keys") { greedy.say(op::multi_get, std::uint64_t{131'073}); }
  SECTION("a value that grows") { greedy.say(op::append, "largest", "v"); }
  SECTION("a whole request") {
    greedy.say(op::multi_set, std::uint64_t{100});
    for (int sent = 0; sent < 7; ++sent) REQUIRE(greedy.say("key", largest));
    greedy.say("key", std::uint64_t{largest.size()});
  }
  SECTION("replies that pile up") {
    std::string keys;
    for (int asked = 0; asked < 1000; ++asked) keys += gw::detail::wire_writer{}.put("largest").bytes();
    std::array<char, 15'000> packed{};
    REQUIRE(keys.copy(packed.data(), packed.size()) == keys.size());
    greedy.say(op::multi_get, std::uint64_t{1000}, packed);
  }
  CHECK(greedy.is_hung_up_on());
  CHECK(bystander.get("largest", 0s).value_or("").size() == largest.size());
}

TEST_CASE("connections that prove nothing make way for a member, oldest first") {
  const limits::capped cap;
  const own_store store;
  auto member = store.client();
  std::vector<caller> strangers(40);
  const limits::lowered_limit room_for_32{RLIMIT_NOFILE, 128};
  for (const caller& each : strangers) each.call(store.port);
  CHECK(store.client().add("visits", 1) == 1);
  // They would be closed in the end anyway, so this does not wait. The newcomer was the ninth too many.
  for (std::size_t age = 0; age < 9; ++age) CHECK(strangers[age].is_hung_up_on(10s));
  CHECK(member.add("visits", 1) == 2);
}

TEST_CASE("a server with no descriptor left says so, and serves again when it has one") {
  const limits::capped cap;
  std::promise<std::error_code> complaint;
  const own_store store{{.on_stalled = [&](std::error_code why) { complaint.set_value(why); }}};
  const caller waiting;
  {
    const limits::lowered_limit none_left{RLIMIT_NOFILE, 3};
    waiting.call(store.port);
    const int cause = complaint.get_future().get().value();
    CHECK(cause == EMFILE);
  }
  waiting.prove(store.key, gw::detail::store_protocol::proof_scope);
  waiting.say(op::validate, gw::detail::store_protocol::magic, op::add, "visits", std::int64_t{7});
  CHECK(waiting.hear<std::int64_t>() == 7);
}
