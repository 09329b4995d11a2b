#pragma once

#include <limits>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/detail/transport_harness.hpp>
#include <gangway/testing/transport_conformance.hpp>

namespace gangway::detail {

/// The checks of `testing::check_transport`, one for each rule of the contract.
class transport_suite {
 public:
  transport_suite(any_transport transport, duration timeout) : transport_{transport}, timeout_{timeout} {}

  void run() const {
    either_end_connects();
    both_ends_connect();
    long_streams();
    full_streams();
    many_peers();
    losses();
    unauthorized_peers();
    newcomers();
    former_members();
    fetches();
  }

 private:
  transport_harness harness_for(std::string_view rule, int size = 2) const {
    return {transport_, size, rule, timeout_};
  }

  void either_end_connects() const {
    for (const int caller : {0, 1}) {
      auto harness = harness_for("either end may connect, and a sleeping member wakes for a connection");
      harness.run_until_idle();
      harness.connect(caller, 1 - caller);
      for (int round = 0; round < 20; ++round) {
        harness.exchange_bytes({{0, 1}}, 1 + round);
        harness.run_until_idle();
      }
      harness.connect(1 - caller, caller);
      harness.connect(caller, 1 - caller);
      harness.exchange_bytes({{0, 1}}, 1000);
    }
  }

  void both_ends_connect() const {
    for (int head_start = 0; head_start < 8; ++head_start) {
      auto harness = harness_for("both ends may connect at once");
      const int first = head_start % 2;
      harness.connect(first, 1 - first);
      for (int step = 0; step < head_start / 2; ++step) harness[step % 2].step();
      harness.connect(1 - first, first);
      harness.exchange_bytes({{0, 1}}, 5000);
    }
  }

  void long_streams() const {
    auto harness = harness_for("bytes arrive complete and in order, however they are split");
    harness.connect(0, 1);
    harness.exchange_bytes({{0, 1}}, 3 << 20);
  }

  void full_streams() const {
    auto harness = harness_for("a sender wakes when a full stream has room again");
    harness.connect(0, 1);
    harness.exchange_bytes({{0, 1}}, 1);
    auto& sent = harness[0].with(1);
    sent.to_send = 32 << 20;
    while (harness[0].step()) {
    }
    if (sent.sent == sent.to_send) return;
    sent.to_send = std::min(sent.to_send, sent.sent + (1 << 17));
    const bool asleep = harness[0].transport().arm();
    for (const deadline until{timeout_}; harness[1].with(0).received < sent.sent;) {
      harness.require(!until.passed(), "bytes that send() accepted never arrived");
      harness[1].step();
    }
    harness.require(!asleep || wait_for_any({harness[0].transport().descriptor()}, timeout_),
                    "descriptor() did not become readable");
    harness.exchange_bytes({{0, 1}}, 1000);
  }

  void many_peers() const {
    constexpr int size = 9;
    auto harness = harness_for("each pair has a stream of its own", size);
    std::vector<std::pair<int, int>> pairs;
    for (int one = 0; one < size; ++one) {
      for (int other = 0; other < one; ++other) {
        pairs.emplace_back(one, other);
        if ((one + other) % 3 != 0) harness.connect(one, other);
        if ((one + other) % 3 != 1) harness.connect(other, one);
      }
    }
    harness.exchange_bytes(pairs, 20'000);
  }

  void losses() const {
    for (const int leaver : {0, 1}) {
      auto harness = harness_for("a peer that closes is reported lost once, after its last bytes", 3);
      const int stayer = 1 - leaver;
      const std::string address = harness.address_of(leaver);
      harness.connect(0, 1);
      harness.exchange_bytes({{0, 1}}, 10);
      auto& final_stream = harness[leaver].with(stayer);
      final_stream.to_send += 3000;
      while (harness[leaver].step()) {
      }
      const std::size_t sent = final_stream.sent;
      harness.destroy(leaver);
      harness.run_until([&] { return harness[stayer].with(leaver).losses > 0; }, "the peer was reported lost");
      harness.require(harness[stayer].with(leaver).received == sent, "the peer's last bytes never arrived");
      harness[2].connect(leaver, address);
      harness.run_until([&] { return harness[2].with(leaver).losses > 0; },
                        "a peer that had closed before connect() was reported lost");
      harness.run_until_idle();
    }
  }

  void unauthorized_peers() const {
    const std::array<std::function<void(membership&)>, 3> changes{
        [](membership& self) { self.secret = secret::random(); }, [](membership& self) { self.job = "another"; },
        [](membership& self) { ++self.generation; }};
    for (const auto& change : changes) {
      auto harness = harness_for("a peer with another secret, job or generation is rejected, and does no harm");
      harness_member& outsider = harness.add(1, change);
      outsider.connect(0, harness.address_of(0));
      outsider.with(0).to_send = 100;
      const auto decided = [&] { return outsider.with(0).losses > 0 || harness[0].with(1).received > 0; };
      harness.run_until(decided, "the unauthorized peer was rejected");
      harness.require(harness[0].with(1).received == 0, "the unauthorized peer's bytes were delivered");
      harness.connect(1, 0);
      harness.exchange_bytes({{0, 1}}, 100);
    }
  }

  void newcomers() const {
    auto harness = harness_for("members come and go, with numbers of any size, and the other streams go on");
    harness.connect(0, 1);
    int place = 2;
    for (const int number : {2, 64, 65, 1000, 1 << 20, std::numeric_limits<int>::max()}) {
      harness.add(number);
      harness.connect(place, 0);
      harness.connect(1, place);
      harness.exchange_bytes({{0, 1}, {0, place}, {1, place}}, 1000);
      harness.destroy(place++);
      harness.run_until([&] { return harness[0].with(number).losses > 0; }, "the peer was reported lost");
      harness[0].disconnect(number);
      harness[1].disconnect(number);
    }
    harness.exchange_bytes({{0, 1}}, 1000);
  }

  void former_members() const {
    for (const int caller : {0, 1}) {
      auto harness = harness_for("disconnect() ends one stream, even to a peer that still sends", 3);
      harness[0].transport().disconnect(2);
      harness.connect(caller, 1 - caller);
      harness.connect(0, 2);
      harness.exchange_bytes({{0, 1}, {0, 2}}, 10);
      harness[1].with(0).to_send += 1 << 20;
      harness[1].step();
      harness[0].disconnect(1);
      harness.run_until([&] { return harness[1].with(0).losses > 0; }, "the former member saw its stream end");
      harness.exchange_bytes({{0, 2}}, 1000);
      harness.run_until_idle();
    }
  }

  void fetches() const {
    auto harness = harness_for("fetch() returns the peer's bytes until the peer calls withdraw()");
    harness.connect(0, 1);
    harness.exchange_bytes({{0, 1}}, 1);
    const std::vector<std::byte> original(100'000, std::byte{7});
    std::vector<std::byte> copy(original.size());
    const auto fetch = [&] {
      return harness[1].transport().fetch(0, reinterpret_cast<std::uintptr_t>(original.data()), copy);
    };
    const bool can_fetch = fetch();
    harness.require(!can_fetch || copy == original, "fetch() returned the wrong bytes");
    harness[0].transport().withdraw();
    harness.require(!fetch(), "fetch() succeeded after withdraw()");
    harness[0].transport().resume_fetching(5);
    harness.require(!fetch(), "fetch() succeeded between members of different generations");
    harness[1].transport().resume_fetching(5);
    harness.require(fetch() == can_fetch, "fetch() did not work again after resume_fetching()");
  }

  any_transport transport_;
  duration timeout_;
};

}  // namespace gangway::detail

namespace gangway::testing {

GANGWAY_INLINE void check_transport(any_transport transport, duration timeout) {
  detail::transport_suite{transport, timeout}.run();
}

}  // namespace gangway::testing
