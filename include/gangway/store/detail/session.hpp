#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/acceptor.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/handshake.hpp>
#include <gangway/store/detail/service.hpp>

namespace gangway::detail {

/// The server's end of one connection to the store. It lives as long as it has a read or a write under way.
class store_session : public std::enable_shared_from_this<store_session> {
 public:
  /// With no `prover`, the client has nothing to prove.
  store_session(asio::ip::tcp::socket socket, store_service& service, const std::optional<proof::prover>& prover);
  store_session(const store_session&) = delete;
  store_session& operator=(const store_session&) = delete;
  ~store_session() { service_.part_with(client_); }

  void start(std::shared_ptr<unauthenticated_connection> newcomer);

 private:
  static constexpr std::chrono::seconds time_to_greet{30};

  void read();

  /// False once the connection is to end.
  bool digest();

  void send(std::string_view bytes);

  void close();

  asio::ip::tcp::socket socket_;
  store_service& service_;
  const std::optional<proof::prover>& prover_;
  store_service::client client_;
  std::shared_ptr<unauthenticated_connection> stranger_;
  asio::steady_timer greeting_timer_{socket_.get_executor(), time_to_greet};
  proof::challenge challenge_ = proof::make_challenge();
  bool proved_ = !prover_;
  std::array<char, 4096> block_{};
  std::string input_, writing_, queued_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/session.ipp>
#endif
