#pragma once

#include <map>
#include <vector>

#include <gangway/group/transport.hpp>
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

  connection_manager(const membership& self, const socket_address& listen_on, std::string_view shown_as)
      : rank_{self.rank},
        key_{self.secret},
        scope_{fmt::format("group/{}/{}", self.generation, self.job)},
        listener_{listen_on.open_socket()},
        lines_(self.size) {
    if (::bind(listener_.get(), listen_on.get(), listen_on.size()) != 0 || ::listen(listener_.get(), SOMAXCONN) != 0) {
      fail_system("cannot listen on {}", shown_as);
    }
    sockets_.add(listener_.get(), listener_label);
  }

  std::string address() const { return socket_address::of(listener_.get()).packed(); }
  int descriptor() const { return sockets_.get(); }

  /// The proven socket to `peer`, or -1.
  int socket(int peer) const { return lines_[peer].socket.get(); }

  /// Whether `poll` has work in hand, and should not be put off.
  bool busy() const { return calls_ > 0 || !failed_calls_.empty(); }
  bool can_sleep() const { return failed_calls_.empty(); }

  void call(int peer, std::string_view address) {
    if (lines_[peer].state == line::idle) dial(peer, socket_address{address}, 0);
  }

  void await_room(int peer) { sockets_.change(socket(peer), peer, EPOLLIN | EPOLLOUT); }

  void close_connection(int peer, std::string_view cause, inbox& sink) {
    if (socket(peer) >= 0) sockets_.remove(socket(peer));
    lines_[peer] = {.state = line::closed};
    sink.lose(peer, cause);
  }

  [[gnu::noinline]] bool poll(client& user, inbox& sink) {
    bool moved = !failed_calls_.empty();
    for (const auto& [peer, cause] : std::exchange(failed_calls_, {})) {
      if (lines_[peer].state == line::calling) close_connection(peer, cause, sink);
    }
    for (const epoll_event& event : sockets_.ready()) {
      const std::uint64_t label = event.data.u64;
      if (label < listener_label) {
        moved |= serve(static_cast<int>(label), event.events, user, sink);
        continue;
      }
      moved = true;
      label == listener_label ? answer() : advance(label, user);
    }
    if (!handshakes_.empty() && handshakes_.begin()->second.expiry.passed()) {
      abandon(handshakes_.begin()->first, "it did not answer our call");
    }
    return moved;
  }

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

  bool serve(int peer, std::uint32_t events, client& user, inbox& sink) {
    if (socket(peer) < 0) return false;
    const bool has_room = (events & EPOLLOUT) != 0;
    if (has_room) sockets_.change(socket(peer), peer, EPOLLIN);
    return user.ready(peer, sink) || has_room;
  }

  handshake& begin(detail::descriptor socket) {
    sockets_.add(socket.get(), ++last_label_);
    handshake& begun = handshakes_[last_label_];
    begun.socket = std::move(socket);
    return begun;
  }

  handshake end(std::uint64_t label) {
    handshake ended = std::move(handshakes_.extract(label).mapped());
    sockets_.remove(ended.socket.get());
    calls_ -= ended.callee ? 1 : 0;
    return ended;
  }

  void abandon(std::uint64_t label, std::string cause) {
    if (const auto callee = end(label).callee) failed_calls_.emplace_back(*callee, std::move(cause));
  }

  void dial(int peer, const socket_address& address, int attempt) {
    lines_[peer].state = line::calling;
    auto socket = address.open_socket();
    if (::connect(socket.get(), address.get(), address.size()) != 0 && errno != EINPROGRESS) {
      failed_calls_.emplace_back(peer, fmt::format("its connection failed: {}", std::system_category().message(errno)));
      return;
    }
    handshake& begun = begin(std::move(socket));
    begun.callee = peer;
    begun.address = address;
    begun.attempt = attempt;
    ++calls_;
  }

  void answer() {
    detail::descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (!socket) {
      if (errno != EMFILE && errno != ENFILE) return;
      sockets_.remove(listener_.get());
      fail_system("rank {} cannot accept a connection", rank_);
    }
    if (handshakes_.size() - calls_ >= lines_.size() + most_strangers) {
      end(std::ranges::find_if(handshakes_, [](const auto& each) { return !each.second.callee; })->first);
    }
    handshake& begun = begin(std::move(socket));
    begun.challenge = proof::make_challenge();
    begun.write(begun.challenge);
  }

  void advance(std::uint64_t label, client& user) {
    const auto found = handshakes_.find(label);
    if (found == handshakes_.end()) return;
    handshake& shake = found->second;
    if (!shake.callee) {
      if (const auto response = shake.read<proof::response>()) return judge(end(label), *response, user);
    } else if (!shake.response) {
      if (const auto challenge = shake.read<proof::challenge>()) {
        shake.challenge = *challenge;
        shake.response = prover_for(*shake.callee).respond(*challenge, rank_);
        shake.write(*shake.response);
      }
    } else if (const auto verdict = shake.read<proof::verdict>()) {
      return hear(end(label), *verdict, user);
    }
    if (shake.failure.empty()) return;
    // A callee that is flooded by strangers may have dropped us among them.
    if (!shake.callee || shake.attempt + 1 == most_attempts) return abandon(label, shake.failure);
    const handshake dropped = end(label);
    if (lines_[*dropped.callee].state == line::calling) dial(*dropped.callee, *dropped.address, dropped.attempt + 1);
  }

  void judge(handshake shake, const proof::response& response, client& user) {
    const auto prover = prover_for(rank_);
    if (!prover.accepts(shake.challenge, response) || response.claim >= lines_.size()) {
      return shake.write(proof::verdict{});
    }
    const auto peer = static_cast<int>(response.claim);
    const auto state = lines_[peer].state;
    if (state == line::closed) return;
    const bool wanted = state == line::idle || (state == line::calling && peer < rank_);
    shake.write(prover.admit(shake.challenge, response, wanted ? admitted : crossed));
    if (wanted) open(peer, std::move(shake.socket), false, user);
  }

  void hear(handshake shake, const proof::verdict& verdict, client& user) {
    const int peer = *shake.callee;
    if (!prover_for(peer).accepts(shake.challenge, *shake.response, verdict)) {
      failed_calls_.emplace_back(peer, "what listens at its address has another secret, job or generation");
    } else if (verdict.answer == admitted && lines_[peer].state == line::calling) {
      open(peer, std::move(shake.socket), true, user);
    }
  }

  void open(int peer, detail::descriptor socket, bool we_called, client& user) {
    sockets_.add(socket.get(), peer);
    lines_[peer] = {line::open, std::move(socket)};
    user.connected(peer, we_called);
  }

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
