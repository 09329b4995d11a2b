#pragma once

#include <functional>
#include <utility>

#include <asio/executor_work_guard.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <sys/socket.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/torchrun/store_listener.hpp>
#include <gangway/store/detail/client_connection.hpp>

namespace gangway::detail::control {

/// The request for the driver's port. The reply is the same byte, and then the port.
inline constexpr char driver_port_request = '?';

/// A client that is not admitted yet. It lives as long as its timer runs.
struct store_listener::connection {
  asio::ip::tcp::socket socket;
  std::shared_ptr<unauthenticated_connection> token;
  asio::steady_timer timer{socket.get_executor(), timeout};

  void close() {
    std::error_code ignored;
    socket.close(ignored);
    timer.cancel();
    token.reset();
  }
};

GANGWAY_INLINE store_listener::store_listener(const std::vector<std::string>& addresses, std::uint16_t port,
                                              std::optional<std::uint16_t> driver_port)
    : driver_port_{driver_port} {
  acceptor_.on_accept = std::bind_front(&store_listener::await_first_byte, this);
  for (const std::string& address : addresses) acceptor_.open(listen_on(context_, address, port));
  thread_ = background_thread([this, until_stopped = asio::make_work_guard(context_)] { context_.run(); });
}

GANGWAY_INLINE store_listener::~store_listener() {
  context_.stop();
  thread_.join();
}

GANGWAY_INLINE void store_listener::admit_hosts(std::vector<std::string> addresses) {
  asio::post(context_, std::function<void()>{[this, addresses = std::move(addresses)] {
               admission_.set_hosts(addresses);
               for (const auto& each : std::exchange(waiting_, {})) {
                 if (const auto client = each.lock()) serve_if_admitted(client);
               }
             }});
}

GANGWAY_INLINE void store_listener::await_first_byte(asio::ip::tcp::socket socket,
                                                     std::shared_ptr<unauthenticated_connection> token) {
  const auto client = std::make_shared<connection>(connection{std::move(socket), std::move(token)});
  client->token->evict = [weak = std::weak_ptr{client}] {
    if (const auto evicted = weak.lock()) evicted->close();
  };
  client->timer.async_wait([client](std::error_code) { client->close(); });
  client->socket.async_wait(asio::socket_base::wait_read, [this, client](std::error_code closed) {
    if (!closed) answer(client);
  });
}

GANGWAY_INLINE void store_listener::answer(const std::shared_ptr<connection>& client) {
  const int socket = client->socket.native_handle();
  char first = 0;
  if (::recv(socket, &first, 1, MSG_PEEK | MSG_DONTWAIT) != 1) return client->close();
  if (first != driver_port_request) return serve_if_admitted(client);
  // The request is read, since closing with unread input would discard the reply.
  if (driver_port_ && ::recv(socket, &first, 1, MSG_DONTWAIT) == 1) {
    send_all(socket, wire_writer{}.put(first).put(*driver_port_).bytes(), duration::zero());
  }
  client->close();
}

GANGWAY_INLINE void store_listener::serve_if_admitted(const std::shared_ptr<connection>& client) {
  using enum store_admission::verdict;
  try {
    const auto peer = client->socket.remote_endpoint();
    const auto verdict = admission_.judge(client->socket.local_endpoint(), peer);
    if (verdict == not_yet_known) {
      std::erase_if(waiting_, std::mem_fn(&std::weak_ptr<connection>::expired));
      waiting_.push_back(client);
      client->token->is_introduced = true;  // So that silent connections are evicted before it.
      return;
    }
    if (verdict == admitted) {
      store_.serve(descriptor{client->socket.release()});
    } else if (!std::exchange(has_warned_, true)) {
      write_diagnostic(fmt::format(
          "warning: PyTorch's store refused a client at {}, which {}; if that is a worker, give --no-torch-store",
          peer.address().to_string(), verdict == other_user ? "is another user's" : "is not one of the job's hosts"));
    }
  } catch (const std::exception&) {  // Ignored: the client has gone, or cannot be identified, and is not served.
  }
  client->close();
}

inline std::uint16_t ask_for_driver_port(store_client_connection& listener, deadline until) {
  listener.closing_hint = ": it is not the endpoint of a job with several hosts";
  listener.write({&driver_port_request, 1}, until);
  if (listener.read<char>(until) != driver_port_request) {
    fail(errc::peer_lost, "{} is not the endpoint of a job with several hosts", listener.name());
  }
  return listener.read<std::uint16_t>(until);
}

GANGWAY_INLINE std::string find_driver_at(const std::string& host, std::uint16_t port, deadline until) {
  std::string cause;
  for (const auto& each : resolve(host, port, until)) {
    try {
      store_client_connection listener{each, until};
      return join_address(each.address().to_string(), ask_for_driver_port(listener, until));
    } catch (const error& failure) {
      cause = failure.what();
    }
  }
  throw error{errc::peer_lost, cause};
}

}  // namespace gangway::detail::control
