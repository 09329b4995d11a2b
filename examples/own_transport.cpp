// A custom transport over Unix-domain sockets. It passes the conformance suite and then runs a group, which has the
// same collectives, timeouts, failure diagnosis, authentication and encryption as with a built-in transport.
#include <algorithm>
#include <cstring>
#include <list>
#include <set>

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <gangway/group/secure_channel.hpp>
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

/// A socket, and the channel through which all its bytes pass. Without a `peer`, it is one that was accepted.
struct connection {
  connection(int number, const gw::membership& self, std::optional<int> peer)
      : socket{number},
        channel{peer ? gw::secure_channel::connect(self, *peer, writer())
                     : gw::secure_channel::accept(self, writer())} {}

  gw::secure_channel::writer writer() const {
    return [this](bytes output) -> std::size_t {
      return std::max<ssize_t>(::send(socket, output.data(), output.size(), MSG_NOSIGNAL), 0);
    };
  }

  std::optional<int> peer() const { return channel.peer(); }

  owned_file socket;
  gw::secure_channel channel;
};

/// If two peers connect to each other at once, they keep both connections: each sends on its first, and reads from all.
class unix_transport {
 public:
  explicit unix_transport(gw::membership self) : self_{std::move(self)} {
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
    const int socket = new_socket();
    const auto* const name = reinterpret_cast<const sockaddr*>(address.data());
    // If this fails, so does the next read, which reports the loss.
    std::ignore = ::connect(socket, name, static_cast<socklen_t>(address.size()));
    add(socket, peer);
  }

  void disconnect(int peer) {
    std::erase_if(connections_, [&](const connection& each) { return each.peer() == peer; });
    known_.erase(peer);
  }

  std::size_t send(int peer, bytes head, bytes body) {
    const auto first = find(peer);
    return first == connections_.end() ? 0 : first->channel.send(head, body);
  }

  bool progress(gw::inbox& sink) {
    bool moved = accept();
    for (auto each = connections_.begin(); each != connections_.end(); moved |= poll(each++, sink)) {
    }
    return moved;
  }

  bool arm() {
    for (const connection& each : connections_) {
      watch(EPOLL_CTL_MOD, each.socket, each.channel.wants_room() ? EPOLLIN | EPOLLOUT : EPOLLIN);
    }
    return true;
  }

  int descriptor() const { return events_; }

 private:
  using position = std::list<connection>::iterator;

  static constexpr int flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
  static constexpr int max_strangers = 128;

  static int new_socket() { return ::socket(AF_UNIX, SOCK_STREAM | flags, 0); }

  position find(std::optional<int> peer) { return std::ranges::find(connections_, peer, &connection::peer); }

  void watch(int change, int socket, std::uint32_t events) const {
    epoll_event wanted{.events = events};
    ::epoll_ctl(events_, change, socket, &wanted);
  }

  void add(int socket, std::optional<int> peer) {
    connections_.emplace_back(socket, self_, peer);
    watch(EPOLL_CTL_ADD, socket, EPOLLIN);
  }

  /// Drops the oldest stranger when there are too many, so that they cannot use up the descriptors.
  bool accept() {
    const int socket = ::accept4(listener_, nullptr, nullptr, flags);
    if (socket < 0) return false;
    const auto strangers = std::ranges::count(connections_, std::optional<int>{}, &connection::peer);
    if (strangers >= self_.size + max_strangers) connections_.erase(find(std::nullopt));
    add(socket, std::nullopt);
    return true;
  }

  bool poll(position from, gw::inbox& sink) {
    const bool has_sent = from->channel.flush();
    const ssize_t size = ::recv(from->socket, arrived_.data(), arrived_.size(), 0);
    if (size < 0 && errno == EAGAIN) return has_sent;
    const bool was_stranger = !from->peer();
    try {
      if (size <= 0) throw gw::error{gw::errc::peer_lost, "its connection closed"};
      from->channel.receive(std::span{arrived_}.first(size), sink);
    } catch (const gw::error& cause) {
      close(from, cause.what(), sink);
      return true;
    }
    if (was_stranger && from->peer()) {
      known_.insert(*from->peer());
      connections_.splice(connections_.end(), connections_, from);  // Behind the one that we may be sending on.
    }
    return true;
  }

  /// A peer's last bytes may be on its other connection. That is shut down, and reports the loss once it has been read.
  void close(position ended, std::string_view cause, gw::inbox& sink) {
    const std::optional<int> peer = ended->peer();
    connections_.erase(ended);
    if (!peer) return;
    if (const auto other = find(peer); other != connections_.end()) {
      ::shutdown(other->socket, SHUT_RDWR);
    } else {
      sink.lose(*peer, cause);
    }
  }

  gw::membership self_;
  owned_file events_{::epoll_create1(EPOLL_CLOEXEC)};
  owned_file listener_{new_socket()};
  std::list<connection> connections_;
  std::set<int> known_;
  std::vector<std::byte> arrived_ = std::vector<std::byte>(64 << 10);
};

}  // namespace

int main() {
  gw::testing::check_transport<unix_transport>();
  gw::run_threads<unix_transport>(5, [](gw::process_group& group) {
    std::vector<int> data(100'000, group.rank());
    group.allreduce(data, gw::sum);
    if (group.rank() == 0) fmt::print("it conforms, and {} members add up to {}\n", group.size(), data.back());
  });
  return 0;
}
