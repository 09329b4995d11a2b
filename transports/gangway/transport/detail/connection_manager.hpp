#pragma once

#include <map>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/group/detail/api/member_channel.hpp>
#include <gangway/group/detail/endpoint/peer_map.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/transport/detail/pending_connection.hpp>

namespace gangway::detail {

/// Keeps one authenticated stream socket to each peer that needs one: accepts, connects, and rejects connections that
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

  struct connection {
    enum { idle, connecting, open, closed } state = idle;
    detail::descriptor socket;
    std::unique_ptr<channel> encryption;  ///< If set, all bytes must pass through it. Never on a Unix socket.
  };

  /// `listener` is a non-blocking socket that listens.
  connection_manager(const membership& self, detail::descriptor listener)
      : self_{self}, listener_{std::move(listener)} {
    sockets_.add(listener_.get(), listener_label);
  }
  connection_manager(const membership& self, const socket_address& address, std::string_view shown_as)
      : connection_manager{self, address.listen(shown_as)} {}

  std::string address() const { return socket_address::of(listener_.get()).packed(); }
  int descriptor() const { return sockets_.get(); }

  /// Null unless the connection to `peer` is open.
  const connection* find(int peer) const {
    const connection* const found = connections_.find(peer);
    return found != nullptr && found->state == connection::open ? found : nullptr;
  }

  /// The authenticated socket to `peer`, or -1.
  int socket(int peer) const {
    const connection* const found = find(peer);
    return found != nullptr ? found->socket.get() : -1;
  }

  /// Whether `poll` has pending work, and should not be skipped.
  bool busy() const { return outgoing_count_ > 0 || has_backlog_ || !can_sleep(); }
  bool can_sleep() const { return failed_connects_.empty() && repeats_.empty(); }

  void connect_to(int peer, std::string_view address) {
    if (connection_to(peer).state != connection::idle) return;
    const outgoing_call call{peer, socket_address{address}};
    connection_to(peer).state = connection::connecting;
    start_connect(call);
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
    std::erase_if(repeats_, [&](const outgoing_call& each) { return each.peer == peer; });
    for (auto each = pending_.begin(); each != pending_.end();) {
      const auto& [label, pending] = *each++;
      if (pending.call && pending.call->peer == peer) remove_pending(label);
    }
  }

  [[gnu::noinline]] bool poll(client& transport, inbox& sink) {
    bool moved = !failed_connects_.empty();
    for (const auto& [peer, cause] : std::exchange(failed_connects_, {})) {
      if (is_connecting(peer)) close_connection(peer, cause, sink);
    }
    for (const outgoing_call& call : std::exchange(repeats_, {})) {
      if (is_connecting(call.peer)) start_connect(call);
    }
    has_backlog_ = false;
    for (const epoll_event& event : sockets_.ready()) {
      const std::uint64_t label = event.data.u64;
      if (label < listener_label) {
        moved |= on_socket_event(static_cast<int>(label), event.events, transport, sink);
        continue;
      }
      moved = true;
      label == listener_label ? accept_connections(transport) : advance(label, transport);
    }
    if (!pending_.empty() && pending_.begin()->second.expiry.passed()) {
      on_failure(remove_pending(pending_.begin()->first),
                 {errc::timed_out, "it did not complete the connection handshake in time"});
    }
    return moved;
  }

 private:
  /// Epoll labels below this one are peers' ranks. Those above it are pending connections, oldest first.
  static constexpr std::uint64_t listener_label = std::uint64_t{1} << 32;
  static constexpr int max_accepts_per_poll = 16;

  connection& connection_to(int peer) { return connections_.try_emplace(peer); }
  bool is_connecting(int peer) { return connection_to(peer).state == connection::connecting; }

  bool on_socket_event(int peer, std::uint32_t events, client& transport, inbox& sink) {
    if (socket(peer) < 0) return false;
    const bool has_room = (events & EPOLLOUT) != 0;
    if (has_room) sockets_.change(socket(peer), peer, EPOLLIN);
    return transport.ready(peer, sink) || has_room;
  }

  std::uint64_t add_pending(pending_connection added) {
    added.awaits_room = added.call && !added.stream->output().empty();
    sockets_.add(added.socket.get(), ++last_label_, added.awaits_room ? EPOLLIN | EPOLLOUT : EPOLLIN);
    outgoing_count_ += added.call ? 1 : 0;
    pending_.emplace(last_label_, std::move(added));
    return last_label_;
  }

  pending_connection remove_pending(std::uint64_t label) {
    pending_connection removed = std::move(pending_.extract(label).mapped());
    sockets_.remove(removed.socket.get());
    outgoing_count_ -= removed.call ? 1 : 0;
    return removed;
  }

  void start_connect(const outgoing_call& call) {
    pending_connection added{.socket = call.address.open_socket(), .call = call};
    if (::connect(added.socket.get(), call.address.get(), call.address.size()) != 0 && errno != EINPROGRESS) {
      const int cause = errno;
      // A Unix socket does not wait for room in the listener's backlog.
      if (cause == EAGAIN && !call.expiry.passed()) return repeats_.push_back(call);
      failed_connects_.emplace_back(call.peer, "its connection failed: " + std::system_category().message(cause));
      return;
    }
    added.stream = std::make_unique<channel>(member_client_handshake(self_, call.peer, added.socket.get()));
    added.flush();
    if (added.failure) return on_failure(added, *added.failure);
    add_pending(std::move(added));
  }

  void accept_connections(client& transport) {
    for (int count = 0; count < max_accepts_per_poll; ++count) {
      detail::descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
      if (!socket) return on_accept_error(count);
      auto opening = member_server_handshake(self_, socket.get(), [this](int peer) { return answer_to(peer); });
      const auto token = strangers_.add();
      const std::uint64_t label = add_pending(
          {.socket = std::move(socket), .stream = std::make_unique<channel>(std::move(opening)), .token = token});
      token->evict = [this, label] { remove_pending(label); };
      advance(label, transport);
    }
    has_backlog_ = true;
  }

  /// The kernel reports a lack of descriptors even if no connection waits, which only the first attempt is sure of.
  void on_accept_error(int accepted) {
    if ((errno != EMFILE && errno != ENFILE) || accepted > 0 || strangers_.evict_one()) return;
    sockets_.remove(listener_.get());
    fail_system("rank {} cannot accept a connection", self_.rank);
  }

  handshake::answer answer_to(int peer) {
    const auto state = connection_to(peer).state;
    if (state == connection::closed) return handshake::answer::refused;
    const bool is_wanted = state == connection::idle || (state == connection::connecting && peer < self_.rank);
    return is_wanted ? handshake::answer::admitted : handshake::answer::duplicate;
  }

  void advance(std::uint64_t label, client& transport) {
    const auto found = pending_.find(label);
    if (found == pending_.end()) return;
    pending_connection& pending = found->second;
    pending.advance();
    if (pending.failure || pending.opening().outcome()) {
      pending_connection ended = remove_pending(label);
      ended.failure ? on_failure(ended, *ended.failure) : on_outcome(std::move(ended), transport);
    } else if (pending.awaits_room && pending.stream->output().empty()) {
      pending.awaits_room = false;
      sockets_.change(pending.socket.get(), label, EPOLLIN);
    }
  }

  void on_failure(const pending_connection& ended, const error& cause) {
    if (auto call = ended.call) {
      const bool was_evicted = cause.code() == errc::peer_lost && ended.opening().is_worth_retrying();
      if (was_evicted && call->attempt++ < handshake::max_attempts) return repeats_.push_back(*call);
      failed_connects_.emplace_back(call->peer, describe_loss(cause));
    } else if (const auto peer = member_of(ended.opening()); peer && cause.code() == errc::mismatch) {
      if (connection_to(*peer).state == connection::idle) connection_to(*peer).state = connection::connecting;
      failed_connects_.emplace_back(*peer, describe_loss(cause));
    }
  }

  void on_outcome(pending_connection ended, client& transport) {
    const auto outcome = ended.opening().outcome();
    if (ended.call && outcome == handshake::answer::refused) {
      failed_connects_.emplace_back(ended.call->peer, "its connection closed");
    }
    if (outcome != handshake::answer::admitted || (ended.call && !is_connecting(ended.call->peer))) return;
    const int peer = ended.call ? ended.call->peer : *member_of(ended.opening());
    sockets_.add(ended.socket.get(), peer);
    if (!ended.stream->is_encrypted()) ended.stream.reset();
    connection_to(peer) = {connection::open, std::move(ended.socket), std::move(ended.stream)};
    transport.connected(peer, ended.call.has_value());
  }

  membership self_;
  detail::descriptor listener_;
  poll_set sockets_;
  stranger_list strangers_;
  peer_map<connection> connections_;
  std::map<std::uint64_t, pending_connection> pending_;
  std::uint64_t last_label_ = listener_label;
  std::size_t outgoing_count_ = 0;
  bool has_backlog_ = false;
  std::vector<outgoing_call> repeats_;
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
