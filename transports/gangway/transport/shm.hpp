#pragma once

#include <algorithm>
#include <bit>
#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/transport/detail/connection_manager.hpp>
#include <gangway/transport/detail/shm_channel.hpp>

namespace gangway::transport {

/// Joins processes on one host through shared memory: two lock-free rings for each pair that talks, made on first use.
/// Large messages are copied once, straight out of the sender's memory, where the host allows that.
class shm final : detail::connection_manager::client {
 public:
  static constexpr bool shares_memory = true;

  explicit shm(const membership& self) : board_{self, unnamed(), "a local socket"}, channels_(self.size) {}
  shm(const shm&) = delete;
  shm& operator=(const shm&) = delete;
  ~shm() { withdraw(); }

  std::string address() const { return board_.address(); }
  void connect(int peer, const std::string& address) { board_.call(peer, address); }

  /// Whether the stream to `peer` is open.
  bool reaches(int peer) const { return channels_[peer] != nullptr; }

  std::size_t send(int peer, std::span<const std::byte> head, std::span<const std::byte> body);

  bool progress(inbox& sink);

  bool arm();

  int descriptor() const { return board_.descriptor(); }

  bool can_fetch(int peer) const { return reaches(peer) && channels_[peer]->can_fetch(); }
  bool fetch(int peer, std::uint64_t address, std::span<std::byte> into);
  void withdraw() { permit_ = 0; }

 private:
  /// Binding to this gets a free name in the abstract namespace, which leaves no file behind.
  static detail::socket_address unnamed();

  void connected(int peer, bool we_called) override;

  bool ready(int peer, inbox& sink) override;

  void open(int peer, const detail::descriptor& memory, bool first);

  void close(int peer, const std::string& cause, inbox& sink);

  detail::connection_manager board_;
  std::vector<std::unique_ptr<detail::shm_channel>> channels_;
  std::vector<detail::shm_channel*> open_;
  /// Peers that have taken our call, and whose memory is on its way.
  int awaited_ = 0;
  detail::occasionally full_poll_;
  bool armed_ = false;
  detail::fetch_permit permit_ = std::bit_cast<std::uint64_t>(detail::random_bytes<8>()) | 1U;
};

}  // namespace gangway::transport

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/shm.ipp>
#endif
