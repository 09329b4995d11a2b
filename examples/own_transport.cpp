// A custom transport over Unix-domain packet sockets. It passes the conformance suite and then runs a group, which has
// the same collectives, timeouts and failure diagnosis as with a built-in transport.
#include <array>
#include <cstring>
#include <list>
#include <set>

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <gangway/launch/threads.hpp>
#include <gangway/testing/transport_conformance.hpp>

namespace gw = gangway;

namespace {

using bytes = std::span<const std::byte>;

class owned_file {
 public:
  explicit owned_file(int number) : number_{number} {
    if (number < 0) throw gw::error{gw::errc::system, std::strerror(errno)};
  }
  owned_file(const owned_file&) = delete;
  owned_file& operator=(const owned_file&) = delete;
  ~owned_file() { ::close(number_); }
  operator int() const { return number_; }

 private:
  int number_;
};

/// If two peers connect to each other at once, they keep both connections: each sends on its first, and reads from all.
/// A connection's first packet holds the secret and the sender's rank. Over a network, use a challenge-response
/// handshake instead, so that the secret is never sent.
class packet_transport {
 public:
  explicit packet_transport(const gw::membership& self)
      : password_{fmt::format("{}/{}/{}/", self.generation, self.job, self.secret.reveal())}, rank_{self.rank} {
    const sockaddr_un any_free_name{.sun_family = AF_UNIX};
    if (::bind(listener_, reinterpret_cast<const sockaddr*>(&any_free_name), sizeof(sa_family_t)) != 0 ||
        ::listen(listener_, SOMAXCONN) != 0) {
      throw gw::error{gw::errc::system, "cannot listen"};
    }
    watch(EPOLL_CTL_ADD, listener_, EPOLLIN);
  }

  std::string address() const {
    std::string name(sizeof(sockaddr_un), '\0');
    auto size = static_cast<socklen_t>(name.size());
    ::getsockname(listener_, reinterpret_cast<sockaddr*>(name.data()), &size);
    return name.substr(0, size);
  }

  void connect(int peer, const std::string& address) {
    if (!known_.insert(peer).second) return;
    const line& call = add(new_socket(), peer);
    const std::string greeting = password_ + std::to_string(rank_);
    const auto* const name = reinterpret_cast<const sockaddr*>(address.data());
    // If this fails, so does the next read, which reports the loss.
    if (::connect(call.socket, name, static_cast<socklen_t>(address.size())) == 0) {
      ::send(call.socket, greeting.data(), greeting.size(), MSG_NOSIGNAL);
    }
  }

  void disconnect(int peer) {
    std::erase_if(lines_, [&](const line& each) { return each.peer == peer; });
    known_.erase(peer);
    ended_.erase(peer);
  }

  std::size_t send(int peer, bytes head, bytes body) {
    const auto chosen = std::ranges::find(lines_, peer, &line::peer);
    if (chosen == lines_.end()) return 0;
    const bytes next = head.empty() ? body : head;
    const ssize_t sent = ::send(chosen->socket, next.data(), std::min(next.size(), packet_.size()), MSG_NOSIGNAL);
    chosen->wants_room = sent < std::ssize(head) + std::ssize(body);
    return std::max<ssize_t>(sent, 0);
  }

  bool progress(gw::inbox& sink) {
    bool moved = false;
    for (int socket = 0; (socket = ::accept4(listener_, nullptr, nullptr, flags)) >= 0;) add(socket, unknown);
    for (auto each = lines_.begin(); each != lines_.end(); moved |= read(each++, sink)) {
    }
    // A peer's last bytes may be on its other connection, so report its loss only after a poll that finds nothing.
    if (moved) return true;
    for (const int peer : std::exchange(ended_, {})) {
      if (std::ranges::find(lines_, peer, &line::peer) == lines_.end()) sink.lose(peer, "its connection closed");
    }
    return false;
  }

  bool arm() {
    for (line& each : lines_) {
      watch(EPOLL_CTL_MOD, each.socket, std::exchange(each.wants_room, false) ? EPOLLIN | EPOLLOUT : EPOLLIN);
    }
    return ended_.empty();
  }

  int descriptor() const { return events_; }

 private:
  static constexpr int flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
  static constexpr int unknown = -1;

  struct line {
    line(int number, int rank) : socket{number}, peer{rank} {}
    owned_file socket;
    int peer;
    bool wants_room = false;
  };

  static int new_socket() { return ::socket(AF_UNIX, SOCK_SEQPACKET | flags, 0); }

  void watch(int change, int socket, std::uint32_t events) const {
    epoll_event wanted{.events = events};
    ::epoll_ctl(events_, change, socket, &wanted);
  }

  line& add(int socket, int peer) {
    line& added = lines_.emplace_back(socket, peer);
    watch(EPOLL_CTL_ADD, socket, EPOLLIN);
    return added;
  }

  bool read(std::list<line>::iterator from, gw::inbox& sink) {
    const ssize_t size = ::recv(from->socket, packet_.data(), packet_.size(), 0);
    if (size < 0 && (errno == EAGAIN || errno == ECONNRESET)) return false;
    const std::string_view packet{packet_.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
    if (from->peer != unknown && size > 0) {
      sink.deliver(from->peer, std::as_bytes(std::span{packet}));
    } else if (packet.starts_with(password_)) {
      from->peer = std::stoi(std::string{packet.substr(password_.size())});
      known_.insert(from->peer);
      lines_.splice(lines_.end(), lines_, from);
    } else {
      if (from->peer != unknown) ended_.insert(from->peer);
      lines_.erase(from);
    }
    return true;
  }

  std::string password_;
  int rank_;
  owned_file events_{::epoll_create1(EPOLL_CLOEXEC)};
  owned_file listener_{new_socket()};
  std::list<line> lines_;
  std::set<int> known_, ended_;
  std::vector<char> packet_ = std::vector<char>(32 << 10);
};

}  // namespace

int main() {
  gw::testing::check_transport<packet_transport>();
  gw::run_threads<packet_transport>(5, [](gw::process_group& group) {
    std::vector<int> data(100'000, group.rank());
    group.allreduce(data, gw::sum);
    if (group.rank() == 0) fmt::print("it conforms, and {} members add up to {}\n", group.size(), data.back());
  });
  return 0;
}
