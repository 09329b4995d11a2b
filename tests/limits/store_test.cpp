#include <future>
#include <vector>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/server.hpp>
#include <gangway/store/tcp.hpp>

#include "caps.hpp"
#include "raw_client.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using limits::mebibyte;
using limits::raw_client;

namespace {

using op = gw::detail::store_protocol::op;

struct test_store {
  explicit test_store(gw::detail::store_server_options options = {}) : server{key, std::move(options)} {}

  gw::store::tcp client() const { return {"127.0.0.1", port, key, 60s}; }

  raw_client validated_client() const {
    raw_client made{port};
    made.authenticate(key, gw::detail::store_protocol::auth_scope);
    made.send(op::validate, gw::detail::store_protocol::magic);
    return made;
  }

  gw::secret key = gw::secret::random();
  gw::detail::store_server server;
  std::uint16_t port = server.listen("127.0.0.1", 0);
};

bool is_deleted_soon(gw::store::tcp& store, std::string_view key) {
  const gw::deadline until = 60s;
  for (gw::detail::backoff pauses{1ms, 100ms}; store.get(key, 0s); pauses.pause(until)) {
    if (until.passed()) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("transient keys are deleted when their connection closes, and other keys stay") {
  const test_store store{{.transient_prefix = "gangway/"}};
  auto survivor = store.client();
  {
    auto closing = store.client();
    closing.claim("gangway/job/1/member/0", "doomed");
    closing.set("weights", "kept");
    closing.set("gangway/passed on", "doomed");
    survivor.erase("gangway/passed on");
    survivor.claim("gangway/passed on", "survivor");
    CHECK(closing.claim("gangway/passed on", "doomed") == "survivor");
    CHECK(survivor.get("gangway/job/1/member/0", 0s) == "doomed");
  }
  CHECK(is_deleted_soon(survivor, "gangway/job/1/member/0"));
  CHECK(survivor.get("weights", 0s) == "kept");
  CHECK(survivor.get("gangway/passed on", 0s) == "survivor");
}

TEST_CASE("the store closes the connection of an unreachable host, and keeps one that is only idle") {
  const test_store store{{.host_timeout = 4s, .transient_prefix = "gangway/"}};
  auto watcher = store.client();
  auto idle = store.client();
  idle.set("gangway/idle", "here");
  const raw_client silent = store.validated_client();
  const raw_client owed_a_reply = store.validated_client();
  silent.send(op::set, "gangway/silent", "here");
  owed_a_reply.send(op::set, "gangway/owed", "here", op::wait, std::uint64_t{1}, "news");
  REQUIRE(watcher.get("gangway/silent", 60s));
  REQUIRE(watcher.get("gangway/owed", 60s));
  silent.drop_incoming_packets();
  owed_a_reply.drop_incoming_packets();
  watcher.set("news", "");
  CHECK(is_deleted_soon(watcher, "gangway/silent"));
  CHECK(is_deleted_soon(watcher, "gangway/owed"));
  CHECK(idle.get("gangway/idle", 0s) == "here");
}

TEST_CASE("appends may add up to more than the largest value, as in PyTorch's store") {
  const test_store store;
  const raw_client client = store.validated_client();
  const std::string piece(5 * mebibyte, 'v');
  REQUIRE(client.send(op::append, "log", piece, op::append, "log", piece, op::get, "log"));
  CHECK(client.receive<std::uint64_t>() == 2 * piece.size());
}

TEST_CASE("a store request past a limit closes its connection before the payload arrives, and no other connection") {
  const test_store store;
  auto other_client = store.client();
  const std::string largest(8 * mebibyte, 'v');
  other_client.set("largest", largest);
  const limits::capped cap{384 * mebibyte};
  const raw_client oversized = store.validated_client();
  SECTION("a key") { oversized.send(op::get, std::uint64_t{8193}); }
  SECTION("a value") { oversized.send(op::set, "key", std::uint64_t{largest.size() + 1}); }
  SECTION("the longest value that can be declared") { oversized.send(op::set, "key", ~std::uint64_t{}); }
  SECTION("a number of keys") { oversized.send(op::multi_get, std::uint64_t{131'073}); }
  SECTION("a whole request") {
    oversized.send(op::multi_set, std::uint64_t{100});
    for (int sent = 0; sent < 7; ++sent) REQUIRE(oversized.send("key", largest));
    oversized.send("key", std::uint64_t{largest.size()});
  }
  SECTION("replies that pile up") {
    std::string keys;
    for (int asked = 0; asked < 1000; ++asked) keys += gw::detail::wire_writer{}.put("largest").bytes();
    std::array<char, 15'000> packed{};
    REQUIRE(keys.copy(packed.data(), packed.size()) == keys.size());
    oversized.send(op::multi_get, std::uint64_t{1000}, packed);
  }
  CHECK(oversized.is_closed_by_server());
  CHECK(other_client.get("largest", 0s).value_or("").size() == largest.size());
}

TEST_CASE("unauthenticated connections are evicted for a new client, oldest first, but a member's last") {
  const limits::capped cap;
  const test_store store;
  auto member = store.client();
  std::vector<raw_client> unauthenticated(40);
  const limits::lowered_limit room_for_32{RLIMIT_NOFILE, 256};
  const raw_client slow_member{store.port};
  slow_member.introduce(store.key, gw::detail::store_protocol::auth_scope);
  CHECK(store.client().add("visits", 0) == 0);  // By now the server has read the introduction.
  for (const raw_client& each : unauthenticated) each.call(store.port);
  CHECK(store.client().add("visits", 1) == 1);
  // Wait less than the handshake timeout, which would close them anyway. 42 connections are 10 over the limit.
  for (std::size_t age = 0; age < 10; ++age) CHECK(unauthenticated[age].is_closed_by_server(10s));
  CHECK_FALSE(slow_member.is_closed_by_server(0s));
  CHECK(member.add("visits", 1) == 2);
}

TEST_CASE("a server with no descriptor left reports it, and serves again when it has one") {
  const limits::capped cap;
  std::promise<std::error_code> stall;
  const test_store store{{.on_stalled = [&](std::error_code why) { stall.set_value(why); }}};
  const raw_client waiting;
  {
    const limits::lowered_limit none_left{RLIMIT_NOFILE, 3};
    waiting.call(store.port);
    const int cause = stall.get_future().get().value();
    CHECK(cause == EMFILE);
  }
  waiting.authenticate(store.key, gw::detail::store_protocol::auth_scope);
  waiting.send(op::validate, gw::detail::store_protocol::magic, op::add, "visits", std::int64_t{7});
  CHECK(waiting.receive<std::int64_t>() == 7);
}
