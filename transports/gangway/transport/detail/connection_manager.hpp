#pragma once

#include <limits>
#include <map>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/endpoint/peer_map.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/pending_connection.hpp>

namespace gangway::detail {

/// Keeps one authenticated stream socket to each peer that needs one: listens, connects, and rejects connections that
/// fail the handshake. If two members connect to each other at once, the lower rank's connection is kept.
class connection_manager {
 public:
  /// The callbacks into the transport that uses the manager.
  class client {
   public:
    virtual void connected(int peer, bool outgoing) = 0;
    /// The socket is readable, or writable after `await_room`. Returns whether anything happened.
    virtual bool ready(int peer, inbox& sink) = 0;

   protected:
    ~client() = default;
  };

  connection_manager(const membership& self, const socket_address& listen_on, std::string_view shown_as)
      : rank_{self.rank},
        key_{self.secret},
        scope_{fmt::format("group/{}/{}", self.generation, self.job)},
        listener_{listen_on.open_socket()} {
    if (::bind(listener_.get(), listen_on.get(), listen_on.size()) != 0 || ::listen(listener_.get(), SOMAXCONN) != 0) {
      fail_system("cannot listen on {}", shown_as);
    }
    sockets_.add(listener_.get(), listener_label);
  }

  std::string address() const { return socket_address::of(listener_.get()).packed(); }
  int descriptor() const { return sockets_.get(); }

  /// The authenticated socket to `peer`, or -1.
  int socket(int peer) const {
    const connection* const found = connections_.find(peer);
    return found != nullptr ? found->socket.get() : -1;
  }

  /// Whether `poll` has pending work, and should not be skipped.
  bool busy() const { return outgoing_count_ > 0 || !failed_connects_.empty(); }
  bool can_sleep() const { return failed_connects_.empty(); }

  void connect_to(int peer, std::string_view address) {
    if (connection_to(peer).state == connection::idle) start_connect(peer, socket_address{address}, 0);
  }

  void await_room(int peer) { sockets_.change(socket(peer), peer, EPOLLIN | EPOLLOUT); }

  void close_connection(int peer, std::string_view cause, inbox& sink) {
    if (socket(peer) >= 0) sockets_.remove(socket(peer));
    connection_to(peer) = {.state = connection::closed};
    sink.lose(peer, cause);
  }

  /// Closes every connection to `peer` and forgets it, without reporting it lost.
  void disconnect(int peer) {
    if (socket(peer) >= 0) sockets_.remove(socket(peer));
    connections_.erase(peer);
    std::erase_if(failed_connects_, [&](const auto& each) { return each.first == peer; });
    for (auto each = pending_.begin(); each != pending_.end();) {
      if (const auto current = each++; current->second.target == peer) remove_pending(current->first);
    }
  }

  [[gnu::noinline]] bool poll(client& transport, inbox& sink) {
    bool moved = !failed_connects_.empty();
    for (const auto& [peer, cause] : std::exchange(failed_connects_, {})) {
      if (connection_to(peer).state == connection::connecting) close_connection(peer, cause, sink);
    }
    for (const epoll_event& event : sockets_.ready()) {
      const std::uint64_t label = event.data.u64;
      if (label < listener_label) {
        moved |= on_socket_event(static_cast<int>(label), event.events, transport, sink);
        continue;
      }
      moved = true;
      label == listener_label ? accept_connection() : advance(label, transport);
    }
    if (!pending_.empty() && pending_.begin()->second.expiry.passed()) {
      abandon(pending_.begin()->first, "it did not complete the connection handshake in time");
    }
    return moved;
  }

 private:
  /// Epoll labels below this one are peers' ranks. Those above it are pending connections, oldest first.
  static constexpr std::uint64_t listener_label = std::uint64_t{1} << 32;
  static constexpr std::size_t max_unauthenticated = 256;
  static constexpr int max_attempts = 3;
  enum answer_code : std::uint32_t { admitted = 1, duplicate };

  struct connection {
    enum { idle, connecting, open, closed } state = idle;
    detail::descriptor socket;
  };

  connection& connection_to(int peer) { return connections_.try_emplace(peer); }

  auth::authenticator prover_for(int target) const { return {key_, fmt::format("{}/{}", target, scope_)}; }

  bool on_socket_event(int peer, std::uint32_t events, client& transport, inbox& sink) {
    if (socket(peer) < 0) return false;
    const bool has_room = (events & EPOLLOUT) != 0;
    if (has_room) sockets_.change(socket(peer), peer, EPOLLIN);
    return transport.ready(peer, sink) || has_room;
  }

  pending_connection& add_pending(detail::descriptor socket) {
    sockets_.add(socket.get(), ++last_label_);
    pending_connection& added = pending_[last_label_];
    added.socket = std::move(socket);
    return added;
  }

  pending_connection remove_pending(std::uint64_t label) {
    pending_connection removed = std::move(pending_.extract(label).mapped());
    sockets_.remove(removed.socket.get());
    outgoing_count_ -= removed.target ? 1 : 0;
    return removed;
  }

  void abandon(std::uint64_t label, std::string cause) {
    if (const auto target = remove_pending(label).target) failed_connects_.emplace_back(*target, std::move(cause));
  }

  void start_connect(int peer, const socket_address& address, int attempt) {
    connection_to(peer).state = connection::connecting;
    auto socket = address.open_socket();
    if (::connect(socket.get(), address.get(), address.size()) != 0 && errno != EINPROGRESS) {
      failed_connects_.emplace_back(peer,
                                    fmt::format("its connection failed: {}", std::system_category().message(errno)));
      return;
    }
    pending_connection& added = add_pending(std::move(socket));
    added.target = peer;
    added.address = address;
    added.attempt = attempt;
    ++outgoing_count_;
  }

  void accept_connection() {
    detail::descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (!socket) {
      if (errno != EMFILE && errno != ENFILE) return;
      sockets_.remove(listener_.get());
      fail_system("rank {} cannot accept a connection", rank_);
    }
    if (pending_.size() - outgoing_count_ >= max_unauthenticated) {
      remove_pending(std::ranges::find_if(pending_, [](const auto& each) { return !each.second.target; })->first);
    }
    pending_connection& added = add_pending(std::move(socket));
    added.challenge = auth::make_challenge();
    added.write(added.challenge);
  }

  void advance(std::uint64_t label, client& transport) {
    const auto found = pending_.find(label);
    if (found == pending_.end()) return;
    pending_connection& pending = found->second;
    if (!pending.target) {
      if (const auto response = pending.read<auth::response>()) {
        return on_response(remove_pending(label), *response, transport);
      }
    } else if (!pending.response) {
      if (const auto challenge = pending.read<auth::challenge>()) {
        pending.challenge = *challenge;
        pending.response = prover_for(*pending.target).respond(*challenge, rank_);
        pending.write(*pending.response);
      }
    } else if (const auto verdict = pending.read<auth::verdict>()) {
      return on_verdict(remove_pending(label), *verdict, transport);
    }
    if (pending.failure.empty()) return;
    // Retry: a peer that is flooded with unauthenticated connections may have dropped ours among them.
    if (!pending.target || pending.attempt + 1 == max_attempts) return abandon(label, pending.failure);
    const pending_connection dropped = remove_pending(label);
    if (connection_to(*dropped.target).state == connection::connecting) {
      start_connect(*dropped.target, *dropped.address, dropped.attempt + 1);
    }
  }

  void on_response(pending_connection pending, const auth::response& response, client& transport) {
    const auto authenticator = prover_for(rank_);
    if (!authenticator.accepts(pending.challenge, response) || response.claim > std::numeric_limits<int>::max()) {
      return pending.write(auth::verdict{});
    }
    const auto peer = static_cast<int>(response.claim);
    const auto state = connection_to(peer).state;
    if (state == connection::closed) return;
    const bool wanted = state == connection::idle || (state == connection::connecting && peer < rank_);
    pending.write(authenticator.admit(pending.challenge, response, wanted ? admitted : duplicate));
    if (wanted) open(peer, std::move(pending.socket), false, transport);
  }

  void on_verdict(pending_connection pending, const auth::verdict& verdict, client& transport) {
    const int peer = *pending.target;
    if (!prover_for(peer).accepts(pending.challenge, *pending.response, verdict)) {
      failed_connects_.emplace_back(
          peer, "authentication failed: the process at its address has another secret, job or generation");
    } else if (verdict.answer == admitted && connection_to(peer).state == connection::connecting) {
      open(peer, std::move(pending.socket), true, transport);
    }
  }

  void open(int peer, detail::descriptor socket, bool outgoing, client& transport) {
    sockets_.add(socket.get(), peer);
    connection_to(peer) = {connection::open, std::move(socket)};
    transport.connected(peer, outgoing);
  }

  int rank_;
  secret key_;
  std::string scope_;
  detail::descriptor listener_;
  poll_set sockets_;
  peer_map<connection> connections_;
  std::map<std::uint64_t, pending_connection> pending_;
  std::uint64_t last_label_ = listener_label;
  std::size_t outgoing_count_ = 0;
  std::vector<std::pair<int, std::string>> failed_connects_;
};

/// Limits how often a transport makes the system call that checks for rare events, while it polls for common ones
/// without it.
class poll_countdown {
 public:
  void force_next() { countdown_ = 0; }
  bool due() {
    if (countdown_-- > 0) return false;
    countdown_ = period;
    return true;
  }

 private:
  static constexpr int period = 2000;
  int countdown_ = 0;
};

}  // namespace gangway::detail
