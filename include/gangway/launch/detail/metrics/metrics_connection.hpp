#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/acceptor.hpp>

namespace gangway::detail {

/// Answers one HTTP request, and closes. It lives as long as it has a read or a write pending, and at most for
/// `time_limit`, so a client that is slow or silent holds nothing for long.
class metrics_connection : public std::enable_shared_from_this<metrics_connection> {
 public:
  using page = std::shared_ptr<const std::string>;

  metrics_connection(asio::ip::tcp::socket socket, std::function<page()> make_page);

  /// It keeps the token to the end, so the acceptor's limit covers all connections.
  void start(std::shared_ptr<unauthenticated_connection> token);

 private:
  static constexpr std::chrono::seconds time_limit{10};
  static constexpr std::size_t max_request_bytes = 16 << 10;

  void read();
  void answer();
  void reply(std::string_view status, page body);
  void refuse(std::string_view status, const std::string& why);
  void close();

  asio::ip::tcp::socket socket_;
  std::function<page()> make_page_;
  std::shared_ptr<unauthenticated_connection> token_;
  asio::steady_timer timer_{socket_.get_executor(), time_limit};
  std::array<char, 2048> block_{};
  std::string request_, head_;
  page body_;  ///< Set once the request has been answered.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/metrics/metrics_connection.ipp>
#endif
