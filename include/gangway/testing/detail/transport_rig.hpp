#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/any_transport.hpp>

namespace gangway::detail {

/// The bytes that a member sends to another: a function of their place, so that the receiver can check any part.
inline std::byte stream_byte(int from, int to, std::size_t place) {
  return static_cast<std::byte>((place * 2654435761U >> 13) + place + static_cast<std::size_t>(from * 31 + to * 7));
}

/// One end of a transport under test. It sends what it has been told to in random cuts, and checks what comes.
class rig_member final : private inbox {
 public:
  struct stream {
    std::size_t to_send = 0, sent = 0, received = 0;
    bool may_send = false;
    int losses = 0;
  };

  rig_member(any_transport transport, const membership& self)
      : rank_{self.rank}, transport_{open_carrier(transport, self)} {}

  transport_interface& transport() { return *transport_; }
  stream& with(int peer) { return streams_[peer]; }
  /// The first thing that the transport did wrong, if any.
  const std::string& fault() const { return fault_; }

  void connect(int peer, const std::string& address) {
    transport_->connect(peer, address);
    with(peer).may_send = true;
  }

  bool step() {
    bool moved = transport_->progress(*this);
    for (auto& [peer, state] : streams_) {
      if (state.may_send && state.losses == 0 && state.sent < state.to_send) moved |= send_some(peer, state);
    }
    return moved;
  }

 private:
  std::size_t any_size(int most_bits) { return 1 + cuts_() % (std::size_t{1} << cuts_() % (most_bits + 1)); }

  bool send_some(int peer, stream& state) {
    std::vector<std::byte> next(std::min(any_size(17), state.to_send - state.sent));
    for (std::size_t index = 0; index < next.size(); ++index)
      next[index] = stream_byte(rank_, peer, state.sent + index);
    const std::size_t head = std::min(any_size(6) - 1, next.size());
    const std::size_t taken = transport_->send(peer, const_bytes{next}.first(head), const_bytes{next}.subspan(head));
    if (taken > next.size()) complain(fmt::format("it took {} of {} bytes", taken, next.size()));
    state.sent += taken;
    return taken > 0;
  }

  void deliver(int peer, const_bytes input) override {
    stream& state = with(peer);
    state.may_send = true;
    if (state.losses > 0) complain(fmt::format("bytes came from rank {} after its loss", peer));
    for (const std::byte each : input) {
      if (each != stream_byte(peer, rank_, state.received++)) {
        return complain(fmt::format("byte {} from rank {} is not the one sent", state.received - 1, peer));
      }
    }
  }

  bytes destination(int /*peer*/) override { return bytes{room_}.first(cuts_() % 2 == 0 ? 0 : any_size(16)); }

  void lose(int peer, std::string_view cause) override {
    if (++with(peer).losses > 1) complain(fmt::format("it lost rank {} twice", peer));
    if (cause.empty()) complain("it gave no cause for a loss");
  }

  void complain(std::string what) {
    if (fault_.empty()) fault_ = std::move(what);
  }

  int rank_;
  std::vector<std::byte> room_ = std::vector<std::byte>(std::size_t{1} << 16);
  std::unique_ptr<transport_interface> transport_;
  std::map<int, stream> streams_;
  std::minstd_rand cuts_{static_cast<unsigned>(rank_) + 1};
  std::string fault_;
};

/// Drives several members from one thread, as a transport that never blocks allows. It sleeps whenever all of them say
/// that it may, so a missed wake-up shows as a wait that runs out.
class transport_rig {
 public:
  transport_rig(any_transport transport, int size, std::string_view rule, duration patience)
      : transport_{transport}, rule_{rule}, patience_{patience}, common_{.size = size, .secret = secret::random()} {
    for (int rank = 0; rank < size; ++rank) add(rank);
  }

  /// Members are numbered in the order of their adding. `change` can make this one a stranger.
  rig_member& add(int rank, const std::function<void(membership&)>& change = {}) {
    membership self = common_;
    self.rank = rank;
    if (change) change(self);
    return *members_.emplace_back(std::make_unique<rig_member>(transport_, self));
  }

  rig_member& operator[](int number) { return *members_[number]; }
  std::string address_of(int number) { return members_[number]->transport().address(); }
  void connect(int from, int to) { members_[from]->connect(to, address_of(to)); }
  void destroy(int number) { members_[number].reset(); }

  void require(bool holds, std::string_view evidence) const {
    if (!holds) fail(errc::mismatch, "the transport breaks the rule \"{}\": {}", rule_, evidence);
  }

  /// The patience runs from the last sign of life, so that a slow machine passes.
  void run_until(const std::function<bool()>& done, std::string_view awaited) {
    for (deadline until{patience_}; !done();) {
      const auto before = bytes_received();
      const bool last_chance = until.passed();
      const bool moved = step();
      const bool advanced = bytes_received() != before;
      if (advanced) until = patience_;
      if (done()) return;
      require((advanced || !last_chance) && (moved || sleep(until)), fmt::format("waited in vain until {}", awaited));
    }
  }

  /// Sends `count` more bytes each way between each pair, and runs until all have come.
  void swap_bytes(const std::vector<std::pair<int, int>>& pairs, std::size_t count) {
    for (const auto& [one, other] : pairs) {
      members_[one]->with(other).to_send += count;
      members_[other]->with(one).to_send += count;
    }
    const auto arrived = [&](int from, int to) {
      require(members_[to]->with(from).losses == 0, fmt::format("rank {} lost rank {} for no reason", to, from));
      return members_[to]->with(from).received == members_[from]->with(to).to_send;
    };
    const auto both_ways = [&](const auto& pair) {
      return arrived(pair.first, pair.second) && arrived(pair.second, pair.first);
    };
    run_until([&] { return std::ranges::all_of(pairs, both_ways); }, "all bytes had come");
  }

  /// Runs until every member may sleep and no descriptor is readable.
  void come_to_rest() {
    for (const deadline until{patience_}; step() || sleep(duration::zero());) {
      require(!until.passed(), "it always has something to do");
    }
  }

 private:
  std::size_t bytes_received() const {
    std::size_t total = 0;
    for (const auto& each : members_) {
      for (int peer = 0; each && peer < common_.size; ++peer) total += each->with(peer).received;
    }
    return total;
  }

  bool step() {
    bool moved = false;
    for (const auto& each : members_) {
      if (!each) continue;
      moved |= each->step();
      require(each->fault().empty(), each->fault());
    }
    return moved;
  }

  /// Says whether there is something to do.
  bool sleep(deadline until) {
    std::vector<pollfd> watched;
    for (const auto& each : members_) {
      if (!each) continue;
      if (!each->transport().arm()) return true;
      watched.push_back({each->transport().descriptor(), POLLIN, 0});
    }
    const auto limit = std::chrono::ceil<std::chrono::milliseconds>(until.remaining());
    return ::poll(watched.data(), watched.size(), static_cast<int>(limit.count())) != 0;
  }

  any_transport transport_;
  std::string_view rule_;
  duration patience_;
  membership common_;
  std::vector<std::unique_ptr<rig_member>> members_;
};

}  // namespace gangway::detail
