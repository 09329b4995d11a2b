#pragma once

#include <array>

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

GANGWAY_INLINE void store_client_connection::authenticate(const credentials& common, deadline until) {
  for (int attempt = 1;; ++attempt) {
    channel_.emplace(handshake::as_client(common, socket_.native_handle()));
    do {
      flush(until);  // If that fails, so does the read, after it has delivered what the server sent.
    } while (!channel_->is_open() && receive(until));
    if (channel_->is_open()) return;
    if (!channel_->opening().is_worth_retrying() || attempt == handshake::max_attempts || connect(server_, until)) {
      fail_closed();
    }
  }
}

GANGWAY_INLINE void store_client_connection::write(std::string_view bytes, deadline until) {
  if (!socket_.is_open()) fail_closed();
  channel_->write(bytes_of(bytes));
  if (!flush(until)) fail_closed();
}

GANGWAY_INLINE std::string store_client_connection::read(std::size_t size, deadline until) {
  while (received_.size() < size) {
    if (!socket_.is_open() || !receive(until)) fail_closed();
  }
  std::string rest = received_.substr(size);
  received_.resize(size);
  return std::exchange(received_, std::move(rest));
}

GANGWAY_INLINE store_client_connection::store_client_connection(const std::string& host, std::uint16_t port,
                                                                deadline until, std::function<bool()> is_obsolete)
    : name_{fmt::format("the store at {} port {}", host, port)}, is_obsolete_{std::move(is_obsolete)} {
  const auto cause = connect(resolve(host, port, until).front(), until);
  if (cause) fail(errc::peer_lost, "cannot reach {}: {}", name_, cause.message());
}

GANGWAY_INLINE bool store_client_connection::wait_in_steps(deadline until, const std::function<bool(deadline)>& wait) {
  if (!is_obsolete_) return wait(until);
  while (!wait(std::min<deadline>(until, poll_interval))) {
    if (is_obsolete_()) close_and_throw({errc::peer_lost, name_ + " belongs to a driver that was replaced"});
    if (until.passed()) return false;
  }
  return true;
}

GANGWAY_INLINE bool store_client_connection::await(short events, deadline until) {
  return wait_in_steps(until, [&](deadline step) { return wait_for_any({socket_.native_handle()}, step, events); });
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
  if (!wait_in_steps(until, [&](deadline step) { return context_.run_until(step.when()), context_.stopped(); })) {
    socket_.cancel();
    context_.run();
    return std::make_error_code(std::errc::timed_out);
  }
  if (problem) return problem;
  if (reset_if_self_connected(socket_)) return std::make_error_code(std::errc::connection_refused);
  server_ = server;
  local_address_ = socket_.local_endpoint().address().to_string();
  server_address_ = server.address().to_string();
  socket_.non_blocking(true);
  socket_.set_option(asio::ip::tcp::no_delay{true}, problem);
  return problem;
}

GANGWAY_INLINE bool store_client_connection::flush(deadline until) {
  const std::string output = std::exchange(channel_->output(), {});
  for (std::string_view left = output; !left.empty();) {
    std::error_code problem;
    left.remove_prefix(socket_.write_some(asio::buffer(left), problem));
    if (problem && problem != asio::error::would_block) return false;
    if (problem && !await(POLLOUT, until)) fail_silent();
  }
  return true;
}

GANGWAY_INLINE bool store_client_connection::receive(deadline until) {
  std::array<char, 32 << 10> block;
  std::error_code problem;
  const std::size_t count = socket_.read_some(asio::buffer(block), problem);
  if (problem == asio::error::would_block) {
    if (!await(POLLIN, until)) fail_silent();
    return true;
  }
  try {
    channel_->read({block.data(), count}, received_);
  } catch (const error& cause) {
    close_and_throw(connection_error(cause, name_));
  }
  return !problem;
}

GANGWAY_INLINE void store_client_connection::fail_closed() {
  close_and_throw({errc::peer_lost, fmt::format("{} closed the connection{}", name_, closing_hint)});
}

GANGWAY_INLINE void store_client_connection::fail_silent() {
  close_and_throw({errc::timed_out, fmt::format("{} does not answer", name_)});
}

GANGWAY_INLINE void store_client_connection::close_and_throw(const error& cause) {
  std::error_code ignored;
  socket_.close(ignored);
  received_.clear();
  throw error{cause};
}

}  // namespace gangway::detail
