#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/transport/detail/connection_manager.hpp>

namespace gangway::detail {

GANGWAY_INLINE connection_manager::connection_manager(const membership& self, const socket_address& listen_on,
                                                      std::string_view shown_as)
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

GANGWAY_INLINE void connection_manager::call(int peer, std::string_view address) {
  if (lines_[peer].state == line::idle) dial(peer, socket_address{address}, 0);
}

GANGWAY_INLINE void connection_manager::close_connection(int peer, std::string_view cause, inbox& sink) {
  if (socket(peer) >= 0) sockets_.remove(socket(peer));
  lines_[peer] = {.state = line::closed};
  sink.lose(peer, cause);
}

[[gnu::noinline]] GANGWAY_INLINE bool connection_manager::poll(client& user, inbox& sink) {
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

GANGWAY_INLINE bool connection_manager::serve(int peer, std::uint32_t events, client& user, inbox& sink) {
  if (socket(peer) < 0) return false;
  const bool has_room = (events & EPOLLOUT) != 0;
  if (has_room) sockets_.change(socket(peer), peer, EPOLLIN);
  return user.ready(peer, sink) || has_room;
}

GANGWAY_INLINE handshake& connection_manager::begin(detail::descriptor socket) {
  sockets_.add(socket.get(), ++last_label_);
  handshake& begun = handshakes_[last_label_];
  begun.socket = std::move(socket);
  return begun;
}

GANGWAY_INLINE handshake connection_manager::end(std::uint64_t label) {
  handshake ended = std::move(handshakes_.extract(label).mapped());
  sockets_.remove(ended.socket.get());
  calls_ -= ended.callee ? 1 : 0;
  return ended;
}

GANGWAY_INLINE void connection_manager::abandon(std::uint64_t label, std::string cause) {
  if (const auto callee = end(label).callee) failed_calls_.emplace_back(*callee, std::move(cause));
}

GANGWAY_INLINE void connection_manager::dial(int peer, const socket_address& address, int attempt) {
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

GANGWAY_INLINE void connection_manager::answer() {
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

GANGWAY_INLINE void connection_manager::advance(std::uint64_t label, client& user) {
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

GANGWAY_INLINE void connection_manager::judge(handshake shake, const proof::response& response, client& user) {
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

GANGWAY_INLINE void connection_manager::hear(handshake shake, const proof::verdict& verdict, client& user) {
  const int peer = *shake.callee;
  if (!prover_for(peer).accepts(shake.challenge, *shake.response, verdict)) {
    failed_calls_.emplace_back(peer, "what listens at its address has another secret, job or generation");
  } else if (verdict.answer == admitted && lines_[peer].state == line::calling) {
    open(peer, std::move(shake.socket), true, user);
  }
}

GANGWAY_INLINE void connection_manager::open(int peer, detail::descriptor socket, bool we_called, client& user) {
  sockets_.add(socket.get(), peer);
  lines_[peer] = {line::open, std::move(socket)};
  user.connected(peer, we_called);
}

GANGWAY_INLINE bool occasionally::due() {
  if (countdown_-- > 0) return false;
  countdown_ = period;
  return true;
}

}  // namespace gangway::detail
