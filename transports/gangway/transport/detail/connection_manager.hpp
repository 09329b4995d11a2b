#pragma once

#include <map>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/transport.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/transport/detail/handshake.hpp>

namespace gangway::detail {

/// Keeps one proven stream socket to each peer that needs one: listens, calls, and turns strangers away.
/// When two members call each other at once, the lower rank's call is kept.
class connection_manager {
 public:
  /// What the transport on top is told.
  class client {
   public:
    virtual void connected(int peer, bool we_called) = 0;
    /// There is something to read, or room to write after `await_room`. Says whether anything happened.
    virtual bool ready(int peer, inbox& sink) = 0;

   protected:
    ~client() = default;
  };

  connection_manager(const membership& self, const socket_address& listen_on, std::string_view shown_as);

  std::string address() const { return socket_address::of(listener_.get()).packed(); }
  int descriptor() const { return sockets_.get(); }

  /// The proven socket to `peer`, or -1.
  int socket(int peer) const { return lines_[peer].socket.get(); }

  /// Whether `poll` has work in hand, and should not be put off.
  bool busy() const { return calls_ > 0 || !failed_calls_.empty(); }
  bool can_sleep() const { return failed_calls_.empty(); }

  void call(int peer, std::string_view address);

  void await_room(int peer) { sockets_.change(socket(peer), peer, EPOLLIN | EPOLLOUT); }

  void close_connection(int peer, std::string_view cause, inbox& sink);

  bool poll(client& user, inbox& sink);

 private:
  /// Labels below this are peers, and those above it handshakes, oldest first.
  static constexpr std::uint64_t listener_label = std::uint64_t{1} << 32;
  static constexpr std::size_t most_strangers = 128;
  static constexpr int most_attempts = 3;
  enum answer_code : std::uint32_t { admitted = 1, crossed };

  struct line {
    enum { idle, calling, open, closed } state = idle;
    detail::descriptor socket;
  };

  proof::prover prover_for(int callee) const { return {key_, fmt::format("{}/{}", callee, scope_)}; }

  bool serve(int peer, std::uint32_t events, client& user, inbox& sink);

  handshake& begin(detail::descriptor socket);

  handshake end(std::uint64_t label);

  void abandon(std::uint64_t label, std::string cause);

  void dial(int peer, const socket_address& address, int attempt);

  void answer();

  void advance(std::uint64_t label, client& user);

  void judge(handshake shake, const proof::response& response, client& user);

  void hear(handshake shake, const proof::verdict& verdict, client& user);

  void open(int peer, detail::descriptor socket, bool we_called, client& user);

  int rank_;
  secret key_;
  std::string scope_;
  detail::descriptor listener_;
  poll_set sockets_;
  std::vector<line> lines_;
  std::map<std::uint64_t, handshake> handshakes_;
  std::uint64_t last_label_ = listener_label;
  std::size_t calls_ = 0;
  std::vector<std::pair<int, std::string>> failed_calls_;
};

/// Spaces out the system call that looks for rare events, while a transport polls for common ones without it.
class occasionally {
 public:
  void next_time() { countdown_ = 0; }
  bool due();

 private:
  static constexpr int period = 2000;
  int countdown_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/detail/connection_manager.ipp>
#endif
