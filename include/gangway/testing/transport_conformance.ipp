#pragma once

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/transport_conformance.hpp>

namespace gangway::detail {

GANGWAY_INLINE void transport_suite::run() const {
  either_end_connects();
  calls_cross();
  long_streams();
  full_streams();
  many_peers();
  losses();
  strangers();
  fetches();
}

GANGWAY_INLINE void transport_suite::either_end_connects() const {
  for (const int caller : {0, 1}) {
    auto rig = rig_for("either end may connect, and a sleeper wakes for it");
    rig.come_to_rest();
    rig.connect(caller, 1 - caller);
    for (int round = 0; round < 20; ++round) {
      rig.swap_bytes({{0, 1}}, 1 + round);
      rig.come_to_rest();
    }
    rig.connect(1 - caller, caller);
    rig.connect(caller, 1 - caller);
    rig.swap_bytes({{0, 1}}, 1000);
  }
}

GANGWAY_INLINE void transport_suite::calls_cross() const {
  for (int head_start = 0; head_start < 8; ++head_start) {
    auto rig = rig_for("both ends may connect at once");
    const int first = head_start % 2;
    rig.connect(first, 1 - first);
    for (int step = 0; step < head_start / 2; ++step) rig[step % 2].step();
    rig.connect(1 - first, first);
    rig.swap_bytes({{0, 1}}, 5000);
  }
}

GANGWAY_INLINE void transport_suite::long_streams() const {
  auto rig = rig_for("bytes come whole and in order, however they are cut");
  rig.connect(0, 1);
  rig.swap_bytes({{0, 1}}, 3 << 20);
}

GANGWAY_INLINE void transport_suite::full_streams() const {
  auto rig = rig_for("a sender that fell short wakes when there is room");
  rig.connect(0, 1);
  rig.swap_bytes({{0, 1}}, 1);
  auto& sent = rig[0].with(1);
  sent.to_send = 32 << 20;
  while (rig[0].step()) {
  }
  if (sent.sent == sent.to_send) return;
  sent.to_send = sent.sent + 1;
  const bool asleep = rig[0].transport().arm();
  for (const deadline until{timeout_}; rig[1].with(0).received < sent.sent;) {
    rig.require(!until.passed(), "what it took never came");
    rig[1].step();
  }
  rig.require(!asleep || wait_for_any({rig[0].transport().descriptor()}, timeout_), "it slept on");
  rig.swap_bytes({{0, 1}}, 1000);
}

GANGWAY_INLINE void transport_suite::many_peers() const {
  constexpr int size = 9;
  auto rig = rig_for("each pair has a stream of its own", size);
  std::vector<std::pair<int, int>> pairs;
  for (int one = 0; one < size; ++one) {
    for (int other = 0; other < one; ++other) {
      pairs.emplace_back(one, other);
      if ((one + other) % 3 != 0) rig.connect(one, other);
      if ((one + other) % 3 != 1) rig.connect(other, one);
    }
  }
  rig.swap_bytes(pairs, 20'000);
}

GANGWAY_INLINE void transport_suite::losses() const {
  for (const int leaver : {0, 1}) {
    auto rig = rig_for("a peer that goes is lost, once, after its last bytes", 3);
    const int stayer = 1 - leaver;
    const std::string address = rig.address_of(leaver);
    rig.connect(0, 1);
    rig.swap_bytes({{0, 1}}, 10);
    auto& last_words = rig[leaver].with(stayer);
    last_words.to_send += 3000;
    while (rig[leaver].step()) {
    }
    const std::size_t sent = last_words.sent;
    rig.destroy(leaver);
    rig.run_until([&] { return rig[stayer].with(leaver).losses > 0; }, "the peer was lost");
    rig.require(rig[stayer].with(leaver).received == sent, "its last bytes never came");
    rig[2].connect(leaver, address);
    rig.run_until([&] { return rig[2].with(leaver).losses > 0; }, "a peer that had gone before the call was lost");
    rig.come_to_rest();
  }
}

GANGWAY_INLINE void transport_suite::strangers() const {
  const std::array<std::function<void(membership&)>, 3> disguises{
      [](membership& self) { self.secret = secret::random(); }, [](membership& self) { self.job = "another"; },
      [](membership& self) { ++self.generation; }};
  for (const auto& disguise : disguises) {
    auto rig = rig_for("another secret, job or generation is never heard, and does no harm");
    rig_member& stranger = rig.add(1, disguise);
    stranger.connect(0, rig.address_of(0));
    stranger.with(0).to_send = 100;
    const auto settled = [&] { return stranger.with(0).losses > 0 || rig[0].with(1).received > 0; };
    rig.run_until(settled, "the stranger was turned away");
    rig.require(rig[0].with(1).received == 0, "its bytes were delivered");
    rig.connect(1, 0);
    rig.swap_bytes({{0, 1}}, 100);
  }
}

GANGWAY_INLINE void transport_suite::fetches() const {
  auto rig = rig_for("a fetch gives the peer's bytes, until it withdraws them");
  rig.connect(0, 1);
  rig.swap_bytes({{0, 1}}, 1);
  const std::vector<std::byte> original(100'000, std::byte{7});
  std::vector<std::byte> copy(original.size());
  const auto fetch = [&] {
    return rig[1].transport().fetch(0, reinterpret_cast<std::uintptr_t>(original.data()), copy);
  };
  rig.require(!fetch() || copy == original, "it gave other bytes");
  rig[0].transport().withdraw();
  rig.require(!fetch(), "it succeeded after the withdrawal");
}

}  // namespace gangway::detail

namespace gangway::testing {

GANGWAY_INLINE void check_transport(any_transport transport, duration timeout) {
  detail::transport_suite{transport, timeout}.run();
}

}  // namespace gangway::testing
