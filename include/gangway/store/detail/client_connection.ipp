#pragma once

#include <gangway/store/detail/client_connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE store_client_connection::store_client_connection(const std::string& host, std::uint16_t port,
                                                                deadline until)
    : name_{fmt::format("the store at {} port {}", host, port)} {
  const auto endpoints = resolve(host, port, until);
  std::error_code cause;
  for (backoff pauses{std::chrono::milliseconds{1}, max_backoff};; pauses.pause(until)) {
    for (const auto& endpoint : endpoints) {
      cause = connect(endpoint, std::min<deadline>(until, connect_timeout));
      if (!cause) return;
    }
    if (until.passed()) fail(errc::timed_out, "cannot reach {}: {}", name_, cause.message());
  }
}

GANGWAY_INLINE store_client_connection::store_client_connection(const asio::ip::tcp::endpoint& server, deadline until)
    : name_{fmt::format("the store at {} port {}", server.address().to_string(), server.port())} {
  if (const auto cause = connect(server, until)) fail(errc::timed_out, "cannot reach {}: {}", name_, cause.message());
}

GANGWAY_INLINE void store_client_connection::write(std::string_view bytes, deadline until) {
  while (!bytes.empty()) {
    std::error_code problem;
    bytes.remove_prefix(socket_.write_some(asio::buffer(bytes), problem));
    wait_or_fail(problem, POLLOUT, until);
  }
}

GANGWAY_INLINE std::string store_client_connection::read(std::size_t size, deadline until) {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    std::error_code problem;
    filled += socket_.read_some(asio::buffer(bytes) + filled, problem);
    wait_or_fail(problem, POLLIN, until);
  }
  return bytes;
}

GANGWAY_INLINE std::error_code store_client_connection::connect(const asio::ip::tcp::endpoint& server, deadline until) {
  std::error_code problem;
  socket_.close(problem);
  socket_.open(server.protocol(), problem);
  if (problem == asio::error::no_descriptors) fail(errc::system, "cannot reach {}: {}", name_, describe_error(problem));
  if (problem) return problem;
  close_on_exec(socket_.native_handle());
  socket_.async_connect(server, [&](std::error_code result) { problem = result; });
  context_.restart();
  context_.run_until(until.when());
  if (!context_.stopped()) {
    socket_.cancel();
    context_.run();
    return std::make_error_code(std::errc::timed_out);
  }
  if (problem) return problem;
  // TCP self-connection: if nothing listens on a local port, the kernel may pick that same port as our source.
  if (socket_.local_endpoint() == server) {
    socket_.set_option(asio::socket_base::linger{true, 0});
    socket_.close();
    return std::make_error_code(std::errc::connection_refused);
  }
  local_address_ = socket_.local_endpoint().address().to_string();
  server_address_ = server.address().to_string();
  socket_.non_blocking(true);
  socket_.set_option(asio::ip::tcp::no_delay{true}, problem);
  return problem;
}

GANGWAY_INLINE void store_client_connection::wait_or_fail(std::error_code problem, short events, deadline until) {
  const bool blocked = problem == asio::error::would_block;
  if (!problem || (blocked && wait_for_any({socket_.native_handle()}, until, events))) return;
  std::error_code ignored;
  socket_.close(ignored);
  if (blocked) fail(errc::timed_out, "{} does not answer", name_);
  fail(errc::peer_lost, "{} closed the connection{}", name_, closing_hint);
}

}  // namespace gangway::detail
