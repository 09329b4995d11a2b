#pragma once

#include <poll.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/detail/transport_harness.hpp>

namespace gangway::detail {

/// The byte at `offset` in the stream between two members. It is a pure function, so the receiver can verify any part.
inline std::byte stream_byte(int from, int to, std::size_t offset) {
  return static_cast<std::byte>((offset * 2654435761U >> 13) + offset + from * std::size_t{31} + to * std::size_t{7});
}

GANGWAY_INLINE harness_member::harness_member(any_transport transport, const membership& self)
    : rank_{self.rank}, transport_{open_transport(transport, self)} {}

GANGWAY_INLINE void harness_member::connect(int peer, const std::string& address) {
  transport_->connect(peer, address);
  with(peer).may_send = true;
}

GANGWAY_INLINE void harness_member::disconnect(int peer) {
  transport_->disconnect(peer);
  with(peer).may_send = false;
  with(peer).is_disconnected = true;
}

GANGWAY_INLINE std::size_t harness_member::bytes_received() const {
  std::size_t total = 0;
  for (const auto& [peer, state] : streams_) total += state.received;
  return total;
}

GANGWAY_INLINE bool harness_member::step() {
  bool moved = transport_->progress(*this);
  for (auto& [peer, state] : streams_) {
    if (state.may_send && state.losses == 0 && state.sent < state.to_send) moved |= send_some(peer, state);
  }
  return moved;
}

GANGWAY_INLINE bool harness_member::send_some(int peer, stream& state) {
  std::vector<std::byte> next(std::min(random_size(17), state.to_send - state.sent));
  for (std::size_t index = 0; index < next.size(); ++index) next[index] = stream_byte(rank_, peer, state.sent + index);
  const std::size_t head = std::min(random_size(6) - 1, next.size());
  const std::size_t taken = transport_->send(peer, const_bytes{next}.first(head), const_bytes{next}.subspan(head));
  if (taken > next.size()) {
    record_violation(fmt::format("send() returned {}, but was given only {} bytes", taken, next.size()));
  }
  state.sent += taken;
  return taken > 0;
}

GANGWAY_INLINE void harness_member::deliver(int peer, const_bytes input) {
  stream& state = with(peer);
  if (state.is_disconnected)
    return record_violation(fmt::format("bytes arrived from rank {} after disconnect()", peer));
  state.may_send = true;
  if (state.losses > 0) record_violation(fmt::format("bytes arrived from rank {} after it was reported lost", peer));
  for (const std::byte each : input) {
    if (each != stream_byte(peer, rank_, state.received++)) {
      return record_violation(fmt::format("byte {} from rank {} is not the one sent", state.received - 1, peer));
    }
  }
}

GANGWAY_INLINE void harness_member::lose(int peer, std::string_view cause) {
  if (++with(peer).losses > 1) record_violation(fmt::format("rank {} was reported lost twice", peer));
  if (with(peer).is_disconnected) record_violation(fmt::format("rank {} was reported lost after disconnect()", peer));
  if (cause.empty()) record_violation("lose() was called with an empty cause");
}

GANGWAY_INLINE void harness_member::record_violation(std::string what) {
  if (violation_.empty()) violation_ = std::move(what);
}

GANGWAY_INLINE transport_harness::transport_harness(any_transport transport, int size, std::string_view rule,
                                                    duration timeout)
    : transport_{transport}, rule_{rule}, timeout_{timeout}, common_{.size = size, .secret = secret::random()} {
  for (int rank = 0; rank < size; ++rank) add(rank);
}

GANGWAY_INLINE harness_member& transport_harness::add(int rank, const std::function<void(membership&)>& change) {
  membership self = common_;
  self.rank = rank;
  if (change) change(self);
  return *members_.emplace_back(std::make_unique<harness_member>(transport_, self));
}

GANGWAY_INLINE void transport_harness::require(bool holds, std::string_view evidence) const {
  if (!holds) fail(errc::mismatch, "the transport breaks the rule \"{}\": {}", rule_, evidence);
}

GANGWAY_INLINE void transport_harness::run_until(const std::function<bool()>& done, std::string_view awaited) {
  for (deadline until{timeout_}; !done();) {
    const auto before = bytes_received();
    const bool last_chance = until.passed();
    const bool moved = step();
    const bool advanced = bytes_received() != before;
    if (advanced) until = timeout_;
    if (done()) return;
    require((advanced || !last_chance) && (moved || sleep(until)), fmt::format("timed out waiting until {}", awaited));
  }
}

GANGWAY_INLINE void transport_harness::exchange_bytes(const std::vector<std::pair<int, int>>& pairs,
                                                      std::size_t count) {
  const auto stream = [&](int at, int peer) -> auto& { return members_[at]->with(members_[peer]->number()); };
  for (const auto& [one, other] : pairs) {
    stream(one, other).to_send += count;
    stream(other, one).to_send += count;
  }
  const auto arrived = [&](int from, int to) {
    require(stream(to, from).losses == 0, fmt::format("rank {} reported rank {} lost, but it is alive",
                                                      members_[to]->number(), members_[from]->number()));
    return stream(to, from).received == stream(from, to).to_send;
  };
  const auto both_ways = [&](const auto& pair) {
    return arrived(pair.first, pair.second) && arrived(pair.second, pair.first);
  };
  run_until([&] { return std::ranges::all_of(pairs, both_ways); }, "all bytes had arrived");
}

GANGWAY_INLINE void transport_harness::run_until_idle() {
  for (const deadline until{timeout_}; step() || sleep(duration::zero());) {
    require(!until.passed(), "the transport never becomes idle");
  }
}

GANGWAY_INLINE std::size_t transport_harness::bytes_received() const {
  std::size_t total = 0;
  for (const auto& each : members_) total += each ? each->bytes_received() : 0;
  return total;
}

GANGWAY_INLINE bool transport_harness::step() {
  bool moved = false;
  for (const auto& each : members_) {
    if (!each) continue;
    moved |= each->step();
    require(each->violation().empty(), each->violation());
  }
  return moved;
}

GANGWAY_INLINE bool transport_harness::sleep(deadline until) {
  std::vector<pollfd> watched;
  for (const auto& each : members_) {
    if (!each) continue;
    if (!each->transport().arm()) return true;
    watched.push_back({each->transport().descriptor(), POLLIN, 0});
  }
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(until.remaining());
  return ::poll(watched.data(), watched.size(), static_cast<int>(limit.count())) != 0;
}

}  // namespace gangway::detail
