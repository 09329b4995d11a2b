#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/any_transport.hpp>

namespace gangway::detail {

/// One end of a transport under test. It sends what it has been told to in random cuts, and checks what comes.
class rig_member final : private inbox {
 public:
  struct stream {
    std::size_t to_send = 0, sent = 0, received = 0;
    bool may_send = false;
    int losses = 0;
  };

  rig_member(any_transport transport, const membership& self);

  transport_interface& transport() { return *transport_; }
  stream& with(int peer) { return streams_[peer]; }
  /// The first thing that the transport did wrong, if any.
  const std::string& fault() const { return fault_; }

  void connect(int peer, const std::string& address);

  bool step();

 private:
  std::size_t any_size(int most_bits) { return 1 + cuts_() % (std::size_t{1} << cuts_() % (most_bits + 1)); }

  bool send_some(int peer, stream& state);

  void deliver(int peer, const_bytes input) override;

  bytes destination(int /*peer*/) override { return bytes{room_}.first(cuts_() % 2 == 0 ? 0 : any_size(16)); }

  void lose(int peer, std::string_view cause) override;

  void complain(std::string what);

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
  transport_rig(any_transport transport, int size, std::string_view rule, duration patience);

  /// Members are numbered in the order of their adding. `change` can make this one a stranger.
  rig_member& add(int rank, const std::function<void(membership&)>& change = {});

  rig_member& operator[](int number) { return *members_[number]; }
  std::string address_of(int number) { return members_[number]->transport().address(); }
  void connect(int from, int to) { members_[from]->connect(to, address_of(to)); }
  void destroy(int number) { members_[number].reset(); }

  void require(bool holds, std::string_view evidence) const;

  /// The patience runs from the last sign of life, so that a slow machine passes.
  void run_until(const std::function<bool()>& done, std::string_view awaited);

  /// Sends `count` more bytes each way between each pair, and runs until all have come.
  void swap_bytes(const std::vector<std::pair<int, int>>& pairs, std::size_t count);

  /// Runs until every member may sleep and no descriptor is readable.
  void come_to_rest();

 private:
  std::size_t bytes_received() const;

  bool step();

  /// Says whether there is something to do.
  bool sleep(deadline until);

  any_transport transport_;
  std::string_view rule_;
  duration patience_;
  membership common_;
  std::vector<std::unique_ptr<rig_member>> members_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/detail/transport_rig.ipp>
#endif
