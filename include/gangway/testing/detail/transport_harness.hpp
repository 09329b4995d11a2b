#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/any_transport.hpp>

namespace gangway::detail {

/// One end of a transport under test. It sends a known byte sequence in parts of random size, and verifies what it
/// receives.
class harness_member final : private inbox {
 public:
  struct stream {
    std::size_t to_send = 0, sent = 0, received = 0;
    bool may_send = false;
    bool is_disconnected = false;
    int losses = 0;
  };

  harness_member(any_transport transport, const membership& self);

  int number() const { return rank_; }
  std::size_t bytes_received() const;
  transport_interface& transport() { return *transport_; }
  stream& with(int peer) { return streams_[peer]; }
  /// The transport's first violation of the contract, or empty.
  const std::string& violation() const { return violation_; }

  void connect(int peer, const std::string& address);

  void disconnect(int peer);

  bool step();

 private:
  std::size_t random_size(int most_bits) { return 1 + random_() % (std::size_t{1} << random_() % (most_bits + 1)); }

  bool send_some(int peer, stream& state);

  void deliver(int peer, const_bytes input) override;

  bytes destination(int /*peer*/) override { return bytes{room_}.first(random_() % 2 == 0 ? 0 : random_size(16)); }

  void lose(int peer, std::string_view cause) override;

  void record_violation(std::string what);

  int rank_;
  std::vector<std::byte> room_ = std::vector<std::byte>(std::size_t{1} << 16);
  std::unique_ptr<transport_interface> transport_;
  std::map<int, stream> streams_;
  std::minstd_rand random_{static_cast<unsigned>(rank_) + 1};
  std::string violation_;
};

/// Drives several members from one thread, which is possible because a transport never blocks. It sleeps whenever all
/// of them allow it, so a missed wake-up shows as a timeout.
class transport_harness {
 public:
  transport_harness(any_transport transport, int size, std::string_view rule, duration timeout);

  /// The other calls know a member by its place in the order of adding. `change` can give this one other credentials.
  harness_member& add(int rank, const std::function<void(membership&)>& change = {});

  harness_member& operator[](int number) { return *members_[number]; }
  std::string address_of(int number) { return members_[number]->transport().address(); }
  void connect(int from, int to) { members_[from]->connect(members_[to]->number(), address_of(to)); }
  void destroy(int number) { members_[number].reset(); }

  void require(bool holds, std::string_view evidence) const;

  /// The timeout restarts whenever bytes arrive, so that a slow machine passes.
  void run_until(const std::function<bool()>& done, std::string_view awaited);

  /// Sends `count` more bytes each way between each pair, and runs until all have arrived.
  void exchange_bytes(const std::vector<std::pair<int, int>>& pairs, std::size_t count);

  /// Runs until every member may sleep and no descriptor is readable.
  void run_until_idle();

 private:
  std::size_t bytes_received() const;

  bool step();

  /// Returns whether there is work to do.
  bool sleep(deadline until);

  any_transport transport_;
  std::string_view rule_;
  duration timeout_;
  membership common_;
  std::vector<std::unique_ptr<harness_member>> members_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/transport_harness.ipp>
#endif
