#pragma once

#include <string>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail {

/// The client's end of a connection to the store: blocking reads and writes, each under a deadline.
/// After a failure it is closed, since a late reply would be taken for the answer to the next request.
class store_connection {
 public:
  /// Keeps trying until the deadline, since the server may start later than its clients.
  store_connection(const std::string& host, std::uint16_t port, deadline until)
      : name_{fmt::format("the store at {} port {}", host, port)} {
    const auto endpoints = resolve(host, port, until);
    std::error_code cause;
    for (backoff pauses{std::chrono::milliseconds{1}, longest_pause};; pauses.pause(until)) {
      for (const auto& endpoint : endpoints) {
        cause = connect(endpoint, std::min<deadline>(until, longest_attempt));
        if (!cause) return;
      }
      if (until.passed()) fail(errc::timed_out, "cannot reach {}: {}", name_, cause.message());
    }
  }

  /// Tries once.
  store_connection(const asio::ip::tcp::endpoint& server, deadline until)
      : name_{fmt::format("the store at {} port {}", server.address().to_string(), server.port())} {
    if (const auto cause = connect(server, until)) fail(errc::timed_out, "cannot reach {}: {}", name_, cause.message());
  }

  const std::string& name() const { return name_; }
  const std::string& local_address() const { return local_address_; }
  const std::string& server_address() const { return server_address_; }

  bool readable_by(deadline until) { return wait_for_any({socket_.native_handle()}, until); }

  void write(std::string_view bytes, deadline until) {
    while (!bytes.empty()) {
      std::error_code problem;
      bytes.remove_prefix(socket_.write_some(asio::buffer(bytes), problem));
      await(problem, POLLOUT, until);
    }
  }

  std::string read(std::size_t size, deadline until) {
    std::string bytes(size, '\0');
    for (std::size_t filled = 0; filled < size;) {
      std::error_code problem;
      filled += socket_.read_some(asio::buffer(bytes) + filled, problem);
      await(problem, POLLIN, until);
    }
    return bytes;
  }

  template <plain_value T>
  T read(deadline until) {
    return wire_reader{read(sizeof(T), until)}.take<T>();
  }

 private:
  static constexpr std::chrono::milliseconds longest_pause{200};
  static constexpr std::chrono::seconds longest_attempt{5};

  std::error_code connect(const asio::ip::tcp::endpoint& server, deadline until) {
    std::error_code outcome;
    socket_.close(outcome);
    socket_.open(server.protocol(), outcome);
    if (outcome == asio::error::no_descriptors) fail(errc::system, "cannot reach {}: {}", name_, explained(outcome));
    if (outcome) return outcome;
    close_on_exec(socket_.native_handle());
    socket_.async_connect(server, [&](std::error_code result) { outcome = result; });
    context_.restart();
    context_.run_until(until.when());
    if (!context_.stopped()) {
      socket_.cancel();
      context_.run();
      return std::make_error_code(std::errc::timed_out);
    }
    if (outcome) return outcome;
    // With nobody listening on a local port, the system may pick that very port for us and join us to ourselves.
    if (socket_.local_endpoint() == server) {
      socket_.set_option(asio::socket_base::linger{true, 0});
      socket_.close();
      return std::make_error_code(std::errc::connection_refused);
    }
    local_address_ = socket_.local_endpoint().address().to_string();
    server_address_ = server.address().to_string();
    socket_.non_blocking(true);
    socket_.set_option(asio::ip::tcp::no_delay{true}, outcome);
    return outcome;
  }

  void await(std::error_code problem, short events, deadline until) {
    const bool blocked = problem == asio::error::would_block;
    if (!problem || (blocked && wait_for_any({socket_.native_handle()}, until, events))) return;
    std::error_code ignored;
    socket_.close(ignored);
    if (blocked) fail(errc::timed_out, "{} does not answer", name_);
    fail(errc::peer_lost, "{} closed the connection", name_);
  }

  std::string name_, local_address_, server_address_;
  asio::io_context context_{1};
  asio::ip::tcp::socket socket_{context_};
};

}  // namespace gangway::detail
