#include <future>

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

TEST_CASE("the server reads requests cut anywhere, in the layout of PyTorch's") {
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
  for (std::size_t cut = 0; cut <= requests.size(); ++cut) {
    gw::detail::store_service service;
    std::string replies;
    gw::detail::store_service::client client{.reply = [&](std::string_view bytes) { replies += bytes; }};
    const std::size_t taken = service.serve(client, requests.substr(0, cut));
    REQUIRE(taken + service.serve(client, requests.substr(taken)) == requests.size());
    REQUIRE(replies == '\0' + text("value") + '\x01' + one);
  }
}

TEST_CASE("a client with another secret is told so, and others carry on") {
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

TEST_CASE("a server that goes ends a wait with an error") {
  served_store served;
  auto waiting = std::async(std::launch::async, [client = served.client()]() mutable { client.get("never", 1h); });
  served.server.reset();
  CHECK(error_of([&] { waiting.get(); }).code() == gw::errc::peer_lost);
}

TEST_CASE("what is too long is refused, and the connection stays usable") {
  const served_store served;
  auto client = served.client();
  CHECK_CONTAINS(error_of([&] { client.set(std::string(8193, 'k'), ""); }).what(), "up to 8192 bytes");
  CHECK(client.claim("key", "value") == "value");
}
