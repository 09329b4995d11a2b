#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/address.hpp>

namespace limits {

inline sockaddr_in loopback_port(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

inline std::uint16_t port_of(int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

/// What a relay does to one chunk. A chunk is what one read returns, and so usually whole TLS records.
enum class fault { flip, drop_byte, drop, replay, reorder };

/// Stands for the network before one of the test's own servers. It records what passes, and damages it on request.
class relay {
 public:
  /// It ends the first `evictions` connections just before the verdict, as a server does that makes room for others.
  explicit relay(std::uint16_t server, int evictions = 0) : server_{server}, evictions_{evictions} {}
  relay(const relay&) = delete;
  relay& operator=(const relay&) = delete;

  ~relay() {
    stop_.notify();
    acceptor_.join();
    for (const link& each : links_) each.cut();
  }

  std::uint16_t port() const { return port_of(listener_.get()); }

  /// Applies to the next chunk in that direction. `position` picks the byte, if the fault needs one.
  void inject(fault kind, bool to_server, std::size_t position) {
    const std::scoped_lock lock{mutex_};
    plan_ = {kind, to_server, position};
  }

  bool has_seen(std::string_view text) {
    const std::scoped_lock lock{mutex_};
    return seen_.find(text) != std::string::npos;
  }

 private:
  using descriptor = gangway::detail::descriptor;

  struct plan {
    fault kind;
    bool to_server;
    std::size_t position;
  };

  struct link {
    void cut() const {
      for (const int socket : {client.get(), server.get()}) ::shutdown(socket, SHUT_RDWR);
    }

    descriptor client, server;
    std::jthread up, down;
  };

  void accept_all() {
    while (gangway::detail::wait_for_any({listener_.get(), stop_.get()}, std::chrono::hours{1})) {
      descriptor client{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
      if (!client) return;
      descriptor server{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
      const sockaddr_in address = loopback_port(server_);
      if (::connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) continue;
      const int on = 1;
      for (const int each : {client.get(), server.get()}) ::setsockopt(each, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      link& added = links_.emplace_back(link{std::move(client), std::move(server)});
      const bool evicts = evictions_-- > 0;
      if (!evicts) added.up = std::jthread{[this, &added] { forward(added, true, false); }};
      added.down = std::jthread{[this, &added, evicts] { forward(added, false, evicts); }};
    }
  }

  void forward(const link& both, bool to_server, bool only_once) {
    const int from = (to_server ? both.client : both.server).get();
    const int to = (to_server ? both.server : both.client).get();
    std::array<char, 1 << 16> block;
    std::string held;
    gangway::duration patience = std::chrono::hours{1};
    while (gangway::detail::wait_for_any({from}, patience)) {
      const ssize_t count = ::recv(from, block.data(), block.size(), 0);
      if (count <= 0) return void(::shutdown(to, SHUT_WR));
      std::string chunk = std::string{block.data(), static_cast<std::size_t>(count)} + std::exchange(held, {});
      if (const auto due = record(chunk, to_server)) {
        damage(*due, chunk, held);
        patience = std::chrono::milliseconds{100};  // Spares the test the timeouts of those who wait for lost bytes.
      }
      if (!gangway::detail::send_all(to, chunk, std::chrono::minutes{1})) return;
      if (only_once) break;
    }
    both.cut();
  }

  std::optional<plan> record(const std::string& chunk, bool to_server) {
    const std::scoped_lock lock{mutex_};
    if (seen_.size() < 1 << 20) seen_ += chunk;
    return plan_ && plan_->to_server == to_server ? std::exchange(plan_, std::nullopt) : std::nullopt;
  }

  static void damage(const plan& due, std::string& chunk, std::string& held) {
    const std::size_t at = due.position % chunk.size();
    if (due.kind == fault::flip) chunk[at] ^= 1;
    if (due.kind == fault::drop_byte) chunk.erase(at, 1);
    if (due.kind == fault::drop) chunk.clear();
    if (due.kind == fault::replay) chunk += chunk;
    if (due.kind == fault::reorder) held.swap(chunk);
  }

  std::uint16_t server_;
  int evictions_;
  descriptor listener_ = gangway::detail::listen_on("127.0.0.1", 0);
  gangway::detail::event_fd stop_;
  std::mutex mutex_;
  std::optional<plan> plan_;
  std::string seen_;
  std::list<link> links_;
  std::thread acceptor_{[this] { accept_all(); }};
};

}  // namespace limits
