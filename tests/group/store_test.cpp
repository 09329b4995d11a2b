#include <array>
#include <future>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/store/detail/request_handler.hpp>
#include <gangway/store/memory.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>
#include <gangway/testing/store_conformance.hpp>

#include "support/catch.hpp"
#include "support/reserved_port.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using support::error_of;

namespace {

struct served_store {
  gw::secret secret = gw::secret::random();
  std::optional<gw::store::tcp_server> server{secret};
  std::uint16_t port = server->port();

  gw::store::tcp client() const { return {"127.0.0.1", port, secret, 60s}; }
};

template <class... Fields>
std::string packed(const Fields&... fields) {
  gw::detail::wire_writer message;
  (message.put(fields), ...);
  return message.bytes();
}

void check_replies_wherever_cut(const std::string& requests, const std::string& expected) {
  for (std::size_t cut = 0; cut <= requests.size(); ++cut) {
    gw::detail::store_request_handler service;
    std::string replies;
    gw::detail::store_request_handler::client client{.reply = [&](std::string_view bytes) { replies += bytes; }};
    const std::size_t taken = service.serve(client, requests.substr(0, cut));
    REQUIRE(taken + service.serve(client, requests.substr(taken)) == requests.size());
    REQUIRE(replies == expected);
  }
}

}  // namespace

TEST_CASE("both stores conform") {
  CHECK_NOTHROW(gw::testing::check_store([shared = gw::store::memory{}] { return shared; }));
  const served_store served;
  CHECK_NOTHROW(gw::testing::check_store([&] { return served.client(); }));
}

TEST_CASE("the suite names the rule that a store breaks") {
  CHECK_CONTAINS(error_of([] { gw::testing::check_store([] { return gw::store::memory{}; }); }).what(), "every handle");
  struct generous : gw::store::memory {
    std::string claim(std::string_view key, std::string_view value) {
      set(key, value);
      return std::string{value};
    }
  };
  CHECK_CONTAINS(error_of([] { gw::testing::check_store([shared = generous{}] { return shared; }); }).what(),
                 "one claim wins");
}

TEST_CASE("the server reads requests split anywhere, in the wire format of PyTorch's TCPStore") {
  using op = gw::detail::store_protocol::op;
  using namespace std::string_literals;
  const auto text = [](const std::string& bytes) {
    return static_cast<char>(bytes.size()) + std::string(7, '\0') + bytes;
  };
  const std::string one = "\x01\0\0\0\0\0\0\0"s;
  const std::string requests =
      gw::detail::wire_writer{}.put(op::validate).put(gw::detail::store_protocol::magic).bytes() + '\x01' +
      text("key") + text("value") +            // set
      '\x06' + one + text("key") +             // wait
      '\x03' + text("key") +                   // get
      '\x06' + one + text("other") + '\x0c' +  // wait, and cancel it
      '\x04' + text("count") + one;            // add
  check_replies_wherever_cut(requests, '\0' + text("value") + '\x01' + one);
}

TEST_CASE("the server supports the rest of PyTorch's requests, split anywhere") {
  using op = gw::detail::store_protocol::op;
  const std::uint64_t zero = 0, one = 1, two = 2;
  const std::string requests = packed(op::validate, gw::detail::store_protocol::magic,             //
                                      op::multi_set, two, "k", "v", "e", "",                       //
                                      op::append, "k", "w",                                        //
                                      op::multi_get, two, "k", "absent",                           //
                                      op::wait, one, "q", op::queue_push, "q", "1",                //
                                      op::queue_push, "q", "2", op::queue_length, "q",             //
                                      op::count_keys, op::list_keys,                               //
                                      op::queue_pop, "q", op::queue_pop, "q", op::queue_pop, "q",  //
                                      op::check, one, "q", op::barrier, "b", one);
  const std::string expected = packed("vw", "", '\0', two, two, two, "e", "k", two, "1", one, "2", zero, '\1', '\0');
  check_replies_wherever_cut(requests, expected);
}

TEST_CASE("a barrier releases all clients when it is full, and counts one that cancelled its wait") {
  using op = gw::detail::store_protocol::op;
  gw::detail::store_request_handler service;
  std::array<std::string, 3> replies;
  std::array<gw::detail::store_request_handler::client, 3> clients;
  for (std::size_t each = 0; each < 3; ++each) {
    clients[each] = {.reply = [&, each](std::string_view bytes) { replies[each] += bytes; }, .validated = true};
  }
  const std::string arrive = packed(op::barrier, "b", std::int64_t{3});
  service.serve(clients[0], arrive + packed(op::cancel_wait));
  service.serve(clients[1], arrive);
  CHECK(replies == std::array<std::string, 3>{packed('\1'), "", ""});
  service.serve(clients[2], arrive);
  CHECK(replies == std::array{packed('\1'), packed('\0'), packed('\0')});
  // A plain wait that follows a barrier is for the key alone.
  service.serve(clients[1], packed(op::wait, std::uint64_t{1}, "k"));
  service.serve(clients[2], packed(op::set, "k", "text"));
  CHECK(replies[1] == packed('\0', '\0'));
}

TEST_CASE("a store without a secret conforms, and is not mistaken for one with") {
  const gw::store::tcp_server server{gw::store::no_secret};
  const auto plain = [](std::uint16_t port) { return gw::store::tcp{gw::store::no_secret, "127.0.0.1", port, 60s}; };
  CHECK_NOTHROW(gw::testing::check_store([&] { return plain(server.port()); }));
  const served_store guarded;
  CHECK_CONTAINS(error_of([&] { plain(guarded.port); }).what(), "may need a secret");
}

TEST_CASE("one store is served on several addresses, and IPv4 stays IPv4") {
  served_store served;
  const std::uint16_t everywhere = served.server->listen_also("::");
  served.client().set("key", "value");
  gw::store::tcp client{"::ffff:127.0.0.2", everywhere, served.secret, 60s};
  CHECK(client.get("key", 60s) == "value");
  CHECK(client.server_address() == "127.0.0.2");
  CHECK(client.local_address() == "127.0.0.1");
  CHECK_CONTAINS(error_of([&] { gw::store::tcp_server{served.secret, "::", served.port}; }).what(), "in use");
}

TEST_CASE("a client with another secret gets an error, and other clients are unaffected") {
  const served_store served;
  const auto refusal = error_of([&] { gw::store::tcp{"127.0.0.1", served.port, gw::secret::random(), 60s}; });
  CHECK(refusal.code() == gw::errc::unauthorized);
  CHECK(served.client().add("visits", 1) == 1);
}

TEST_CASE("a client waits for a server that has not started, until its deadline") {
  const support::reserved_port port;
  const auto secret = gw::secret::random();
  const auto nobody = error_of([&] { gw::store::tcp{"127.0.0.1", port.number(), secret, 30ms}; });
  CHECK(nobody.code() == gw::errc::timed_out);
  CHECK_CONTAINS(nobody.what(), std::to_string(port.number()));

  auto early = std::async(std::launch::async, [&] { return gw::store::tcp{"127.0.0.1", port.number(), secret, 60s}; });
  const gw::store::tcp_server server{secret, "127.0.0.1", port.number()};
  CHECK(early.get().add("visits", 1) == 1);
}

TEST_CASE("a server that shuts down ends a wait with an error") {
  served_store served;
  auto waiting = std::async(std::launch::async, [client = served.client()]() mutable { client.get("never", 1h); });
  served.server.reset();
  CHECK(error_of([&] { waiting.get(); }).code() == gw::errc::peer_lost);
}

TEST_CASE("a key that is too long is refused, and the connection stays usable") {
  const served_store served;
  auto client = served.client();
  CHECK_CONTAINS(error_of([&] { client.set(std::string(8193, 'k'), ""); }).what(), "up to 8192 bytes");
  CHECK(client.claim("key", "value") == "value");
}
