#pragma once

#include <algorithm>
#include <set>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/mailbox.hpp>

namespace gangway::transport {

/// Joins threads of one process, through locked queues. It is the plainest transport, and the one for tests under TSan.
class inproc {
 public:
  /// Tells launchers that its members must be threads.
  static constexpr bool same_process = true;

  explicit inproc(const membership& self);
  inproc(const inproc&) = delete;
  inproc& operator=(const inproc&) = delete;

  ~inproc();

  std::string address() const { return home_->address; }

  void connect(int peer, const std::string& address);

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body);

  bool progress(inbox& sink);

  bool arm();

  int descriptor() const { return home_->bell.get(); }

 private:
  static constexpr std::size_t lane_capacity = 256 << 10;

  static void end_lane(detail::mailbox& at, int sender, const char* cause);

  /// Delivers with the mutex released, so that senders are not held up.
  bool take_from_next_after(int& peer, inbox& sink);

  int rank_;
  std::shared_ptr<detail::mailbox> home_;
  std::map<int, std::shared_ptr<detail::mailbox>> peers_;
  std::set<int> lost_;
  std::vector<std::byte> taken_;
  bool armed_ = false;
};

}  // namespace gangway::transport

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/inproc.ipp>
#endif
