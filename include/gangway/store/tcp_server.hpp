#pragma once

#include <cstdint>
#include <string>
#include <thread>

#include <gangway/core/detail/background_thread.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/store/detail/session.hpp>

namespace gangway::store {

/// Serves a store to `store::tcp` clients that know the secret, on a thread of its own, until it is destroyed.
class tcp_server {
 public:
  /// Listens on `address`, an IP address or a name of this host. With port 0 the system picks a free one.
  explicit tcp_server(secret key, const std::string& address = "127.0.0.1", std::uint16_t port = 0)
      : prover_{std::move(key), std::string{detail::store_protocol::proof_scope}} {
    listen(address, port);
    port_ = acceptor_.local_endpoint().port();
    accept();
    thread_ = detail::background_thread([this] { context_.run(); });
  }
  tcp_server(const tcp_server&) = delete;
  tcp_server& operator=(const tcp_server&) = delete;
  ~tcp_server() {
    context_.stop();
    thread_.join();
  }

  std::uint16_t port() const { return port_; }

 private:
  void listen(const std::string& address, std::uint16_t port) {
    std::string cause;
    for (const auto& endpoint : detail::resolve(address, port)) {
      try {
        acceptor_ = asio::ip::tcp::acceptor{context_, endpoint};
        return detail::close_on_exec(acceptor_.native_handle());
      } catch (const std::system_error& refused) {
        cause = refused.code().message();
      }
    }
    detail::fail(errc::system, "cannot serve the store on {} port {}: {}", address, port, cause);
  }

  void accept() {
    acceptor_.async_accept([this](std::error_code failed, asio::ip::tcp::socket socket) {
      if (failed) {
        // Out of descriptors, most likely: trying again at once would spin.
        pause_.expires_after(std::chrono::milliseconds{50});
        return pause_.async_wait([this](std::error_code) { accept(); });
      }
      std::make_shared<detail::store_session>(std::move(socket), service_, prover_)->start();
      accept();
    });
  }

  // Sessions refer to these two, and end with the context.
  detail::store_service service_;
  detail::proof::prover prover_;
  asio::io_context context_{1};
  asio::ip::tcp::acceptor acceptor_{context_};
  asio::steady_timer pause_{context_};
  std::uint16_t port_ = 0;
  std::thread thread_;
};

}  // namespace gangway::store
