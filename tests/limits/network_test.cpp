// The handshake, TLS and ranges of ports. A relay makes the two ends of a connection count as different machines.
#include <cstring>
#include <future>
#include <map>
#include <random>
#include <set>

#include <gangway/launch/threads.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>
#include <gangway/testing/detail/transport_harness.hpp>
#include <gangway/testing/transport_conformance.hpp>
#include <gangway/transport/tcp.hpp>

#include "heartbeat_server.hpp"
#include "relay.hpp"
#include "support/expect.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using gw::detail::bytes_of;
using gw::detail::channel;
using gw::detail::handshake;
using limits::fault;
using limits::relay;
using support::error_of;

namespace {

const std::string marker = "words that nobody else may read";

/// Two channels that each send `marker` once they are open. `alter` sees each byte on its way, with its offset.
struct conversation {
  conversation(const gw::detail::credentials& of_client, const gw::detail::credentials& of_server)
      : ends{channel{handshake::as_client(of_client, -1, 7)}, channel{handshake::as_server(of_server, -1)}} {}

  void run(const std::function<void(int from, std::size_t offset, char& byte)>& alter = {}) {
    for (int turn = 0; turn < 12; ++turn) {
      const int from = turn % 2;
      const int to = 1 - from;
      if (!errors[from] && ends[from].is_open() && !std::exchange(has_written[from], true)) {
        ends[from].write(bytes_of(marker));
      }
      const std::size_t start = sent[from].size();
      sent[from] += std::exchange(ends[from].output(), {});
      for (std::size_t at = start; alter && at < sent[from].size(); ++at) alter(from, at, sent[from][at]);
      try {
        if (!errors[to]) ends[to].read(sent[from].substr(start), received[to]);
      } catch (const gw::error& cause) {
        errors[to] = cause;
      }
    }
  }

  std::array<channel, 2> ends;  ///< The client, and the server.
  std::array<std::string, 2> sent, received;
  std::array<std::optional<gw::error>, 2> errors;
  std::array<bool, 2> has_written{};
};

std::uint16_t port_in(const std::string& address) {
  sockaddr_in unpacked{};
  std::memcpy(&unpacked, address.data(), sizeof unpacked);
  return ntohs(unpacked.sin_port);
}

/// `transport::tcp`, reached through a relay. The relays outlive the members, to pass on their last bytes.
class relayed_tcp : public gw::transport::tcp {
 public:
  /// Owns the relays of the members that are created while it exists.
  struct network {
    explicit network(int first_evictions = 0) : evictions{first_evictions} { current = this; }

    int evictions;
    std::mutex mutex;
    std::list<relay> relays;
  };

  explicit relayed_tcp(const gw::membership& self) : tcp{self} {
    const std::scoped_lock lock{current->mutex};
    address_ = limits::loopback_port(current->relays.emplace_back(port_in(tcp::address()), current->evictions).port());
  }

  std::string address() const { return {reinterpret_cast<const char*>(&address_), sizeof address_}; }

 private:
  static inline network* current = nullptr;
  sockaddr_in address_{};
};

/// Exchanges messages with a `heartbeat_server`, and calls `on_answer` for each answer until that returns false.
std::optional<gw::error> talk_to_driver(std::uint16_t port, const gw::secret& key,
                                        const std::function<bool()>& on_answer) {
  namespace control = gw::detail::control;
  asio::io_context context{1};
  const auto link = std::make_shared<control::control_connection>(asio::ip::tcp::socket{context}, key);
  std::optional<gw::error> failure;
  link->on_closed = [&](const gw::error& cause) { failure = cause; };
  link->on_messages = [&](const std::vector<control::message>& messages) {
    REQUIRE(messages.size() == 1);
    REQUIRE(std::holds_alternative<control::heartbeat>(messages.front()));
    on_answer() ? link->send(control::dismissal{{gw::errc::revoked, marker}}) : context.stop();
  };
  link->connect(gw::detail::join_address("127.0.0.1", port), 60s);
  link->send(control::dismissal{{gw::errc::revoked, marker}});
  context.run_for(60s);
  return failure;
}

/// A range of `count` ports that are free now. It is below those that the system picks, which others might take.
gw::port_range free_ports(int count) {
  asio::io_context context;
  for (std::random_device random;;) {
    const auto first = static_cast<std::uint16_t>(10'000 + random() % 9'000);
    const gw::port_range range{first, static_cast<std::uint16_t>(first + count - 1)};
    try {
      gw::detail::reserve_ports(context, asio::ip::tcp::v4(), count, range);
      return range;
    } catch (const gw::error&) {  // Ignored: another range is tried.
    }
  }
}

}  // namespace

TEST_CASE("between machines a channel hides its bytes, unless both ends have turned encryption off") {
  const bool encrypt = GENERATE(true, false);
  const gw::detail::credentials common{gw::secret::random(), "a service", encrypt};
  conversation talk{common, common};
  talk.run();
  CHECK(talk.ends[1].opening().claim() == 7U);
  for (const int end : {0, 1}) {
    CHECK(talk.received[end] == marker);
    CHECK((talk.sent[end].find(marker) == std::string::npos) == encrypt);
    CHECK(talk.sent[end].find(common.scope) == std::string::npos);
  }
}

TEST_CASE("both ends are told of another secret, scope, encryption or version") {
  const gw::detail::credentials ours{gw::secret::random(), "store"};
  const auto expect = [&](const gw::detail::credentials& theirs, gw::errc code, const char* words, char version = 3) {
    conversation talk{ours, theirs};
    talk.run([&](int /*from*/, std::size_t offset, char& byte) { byte = offset == 7 ? version : byte; });
    for (const int end : {0, 1}) {
      REQUIRE(talk.errors[end]);
      CHECK(talk.errors[end]->code() == code);
      CHECK_CONTAINS(talk.errors[end]->what(), words);
      CHECK_FALSE(talk.ends[end].is_open());
    }
  };
  expect({gw::secret::random(), "store"}, gw::errc::unauthorized, "secret mismatch");
  expect({ours.key, "control"}, gw::errc::unauthorized, "secret mismatch");
  expect({ours.key, "store", false}, gw::errc::mismatch, "--no-encryption");
  expect(ours, gw::errc::protocol, "another version of Gangway, with wire format 2 and not 3", 2);
}

TEST_CASE("no flipped bit changes what is delivered, or turns encryption off") {
  const gw::detail::credentials common{gw::secret::random(), "store"};
  conversation intact{common, common};
  intact.run();
  for (const int side : {0, 1}) {
    for (std::size_t target = 0; target < intact.sent[side].size(); ++target) {
      CAPTURE(side, target);
      conversation talk{common, common};
      talk.run([&](int from, std::size_t offset, char& byte) { byte ^= from == side && offset == target ? 1 : 0; });
      for (const int end : {0, 1}) {
        REQUIRE((talk.received[end].empty() || talk.received[end] == marker));
        REQUIRE(talk.sent[end].find(marker) == std::string::npos);
      }
      // TLS ignores the version in the header of a record that is not encrypted, but never a change to the last one.
      if (target + marker.size() >= intact.sent[side].size()) REQUIRE(talk.errors[1 - side]);
    }
  }
}

TEST_CASE("a recorded connection cannot be replayed to either end") {
  const gw::detail::credentials common{gw::secret::random(), "store"};
  conversation recorded{common, common};
  recorded.run();
  conversation fresh{common, common};
  for (const int end : {0, 1}) {
    CHECK(error_of([&] { fresh.ends[end].read(recorded.sent[1 - end], fresh.received[end]); }).code() ==
          gw::errc::unauthorized);
  }
}

TEST_CASE("TLS renews its keys, and needs the same pre-shared key at both ends") {
  const bool has_same_key = GENERATE(true, false);
  std::array<std::string, 2> wire;
  gw::detail::tls_session client{{1}, true, wire[0], /*records_per_key=*/2};
  gw::detail::tls_session server{{has_same_key}, false, wire[1]};
  const auto pass = [&](int from) {
    const std::string arrived = std::exchange(wire[from], {});
    auto input = bytes_of(arrived);
    std::array<std::byte, 100> plain{};
    const std::size_t count = (from == 0 ? server : client).read(input, plain);
    return std::string{gw::detail::text_of(std::span{plain}.first(count))};
  };
  if (!has_same_key) {
    CHECK_CONTAINS(error_of([&] { pass(0); }).what(), "TLS");
    return;
  }
  for (const int from : {0, 1, 0}) pass(from);
  std::vector<std::size_t> sizes;
  for (int record = 0; record < 5; ++record) {
    client.write(bytes_of("head, "), bytes_of("body"));
    sizes.push_back(wire[0].size());
    CHECK(pass(0) == "head, body");
  }
  // A record adds 22 bytes, and a key update is a record of 5.
  CHECK(sizes == std::vector<std::size_t>{32, 32, 32 + 27, 32, 32 + 27});
}

TEST_CASE("TCP conforms through TLS") {
  const relayed_tcp::network network;
  CHECK_NOTHROW(gw::testing::check_transport<relayed_tcp>());
}

TEST_CASE("a group's messages are hidden from a relay, unless encryption is off") {
  const bool encrypt = GENERATE(true, false);
  relayed_tcp::network network;
  std::string received;
  const auto work = [&](gw::process_group& group) {
    std::string text = group.rank() == 0 ? marker : std::string(marker.size(), ' ');
    group.broadcast(std::span{text}, 0);
    if (group.rank() == 1) received = text;
  };
  gw::run_threads<relayed_tcp>(2, work, {.encrypt = encrypt});
  CHECK(received == marker);
  CHECK(std::ranges::any_of(network.relays, [](relay& each) { return each.has_seen(marker); }) != encrypt);
}

TEST_CASE("members that disagree on encryption are both told so") {
  gw::detail::transport_harness harness{gw::any_transport::of<gw::transport::tcp>(), 2, "encryption", 60s};
  auto& plain = harness.add(1, [](gw::membership& self) { self.options.encrypt = false; });
  plain.connect(0, harness.address_of(0));
  CHECK_NOTHROW(harness.run_until([&] { return plain.with(0).losses + harness[0].with(1).losses == 2; }, "both knew"));

  auto members = gw::detail::local_members(2, {});
  members[1].options.encrypt = false;
  const auto run = [&] {
    gw::detail::run_members(gw::any_transport::of<gw::transport::tcp>(), members, [](auto& group) { group.barrier(); });
  };
  CHECK_CONTAINS(error_of(run).what(), "--no-encryption");
}

TEST_CASE("damaged bytes give an error, and never a wrong result") {
  const fault kind = GENERATE(fault::flip, fault::drop_byte, fault::drop, fault::replay, fault::reorder);
  const bool to_server = GENERATE(true, false);
  const std::size_t position = std::minstd_rand{static_cast<unsigned>(kind) * 2 + to_server + 1}();
  CAPTURE(kind, to_server, position);
  constexpr int rounds_before = 3;
  constexpr int rounds = 1000;

  SECTION("between members") {
    relayed_tcp::network network;
    std::atomic<int> right = 0, wrong = 0;
    const auto work = [&](gw::process_group& group) {
      for (int round = 0; round < rounds; ++round) {
        if (round == rounds_before && group.rank() == 0) {
          for (relay& each : network.relays) each.inject(kind, to_server, position);
        }
        std::vector<int> values(round % 2 == 0 ? 4 : 9000, round + group.rank());
        group.allreduce(values, gw::sum);
        ++(values == std::vector<int>(values.size(), 2 * round + 1) ? right : wrong);
      }
    };
    error_of([&] { gw::run_threads<relayed_tcp>(2, work); });
    CHECK(right >= rounds_before);
    CHECK(wrong == 0);
  }
  SECTION("to the store") {
    const gw::secret key = gw::secret::random();
    const gw::store::tcp_server server{key};
    relay between{server.port()};
    gw::store::tcp client{"127.0.0.1", between.port(), key, 60s};
    client.set(marker, marker);
    int answered = 0;
    const auto count = [&] {
      for (; answered < rounds; ++answered) {
        if (answered == rounds_before) between.inject(kind, to_server, position);
        const std::int64_t sum = client.add("count", 1);
        REQUIRE(sum == answered + 1);
      }
    };
    CHECK(error_of(count).code() == gw::errc::peer_lost);
    // The request that failed may have been executed, but no request twice.
    const std::int64_t executed = gw::store::tcp{"127.0.0.1", server.port(), key, 60s}.add("count", 0);
    CHECK((executed == answered || executed == answered + 1));
    CHECK_FALSE(between.has_seen(marker));
  }
  SECTION("to the driver") {
    const limits::heartbeat_server driver;
    relay between{driver.port};
    int answered = 0;
    const auto failure = talk_to_driver(between.port(), driver.key, [&] {
      if (++answered == rounds_before) between.inject(kind, to_server, position);
      return answered < rounds;
    });
    CHECK(failure);
    CHECK(answered >= rounds_before);
    CHECK_FALSE(between.has_seen(marker));
  }
}

TEST_CASE("a client that is evicted during its handshake connects again") {
  constexpr int evictions = 5;
  const limits::heartbeat_server driver;
  CHECK_FALSE(talk_to_driver(relay{driver.port, evictions}.port(), driver.key, [] { return false; }));

  const gw::store::tcp_server server{driver.key};
  CHECK(gw::store::tcp{"127.0.0.1", relay{server.port(), evictions}.port(), driver.key, 60s}.add("visits", 1) == 1);

  const relayed_tcp::network network{evictions};
  CHECK_NOTHROW(gw::run_threads<relayed_tcp>(2, [](gw::process_group& group) { group.barrier(); }));
}

TEST_CASE("listeners fill their range of ports, and then say that it is too small") {
  const gw::port_range ports = free_ports(3);
  const gw::membership self{.secret = gw::secret::random(), .options = {.ports = ports}};
  const gw::transport::tcp member{self};
  gw::store::tcp_server server{self.secret, "127.0.0.1", 0, ports};
  const std::set<int> taken{port_in(member.address()), server.port(), server.listen_also("::")};
  CHECK(taken == std::set<int>{ports.first, ports.first + 1, ports.last});
  CHECK_CONTAINS(error_of([&] { gw::transport::tcp{self}; }).what(), "wider --port-range");
  asio::io_context context;
  CHECK_CONTAINS(error_of([&] { gw::detail::reserve_ports(context, asio::ip::tcp::v4(), 1, ports); }).what(),
                 "wider --port-range");
}

TEST_CASE("a range of ports has a first and a last") {
  CHECK(gw::port_range::parse("5000-5100") == gw::port_range{5000, 5100});
  CHECK(gw::port_range::parse("65535:65535") == gw::port_range{65535, 65535});
  const char* const text = GENERATE("", "5000", "5000-", "-5000", "0-10", "9-8", "1-65536", "1-2-3", "a-b");
  CHECK_CONTAINS(error_of([&] { gw::port_range::parse(text); }).what(), "FIRST-LAST");
  CHECK(error_of([] { gw::port_range{9, 8}.validate(); }).code() == gw::errc::invalid_argument);
}
