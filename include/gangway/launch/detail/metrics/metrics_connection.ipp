#pragma once

#include <exception>
#include <utility>

#include <asio/write.hpp>
#include <fmt/format.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/metrics/metrics_connection.hpp>

namespace gangway::detail {

GANGWAY_INLINE metrics_connection::metrics_connection(asio::ip::tcp::socket socket, std::function<page()> make_page)
    : socket_{std::move(socket)}, make_page_{std::move(make_page)} {}

GANGWAY_INLINE void metrics_connection::start(std::shared_ptr<unauthenticated_connection> token) {
  token_ = std::move(token);
  token_->evict = [this] { close(); };
  timer_.async_wait([weak = weak_from_this()](std::error_code /*cancelled*/) {
    if (const auto self = weak.lock()) self->close();
  });
  read();
}

GANGWAY_INLINE void metrics_connection::read() {
  // It reads on after the answer, because closing with unread input would reset the connection and lose the answer.
  socket_.async_read_some(asio::buffer(block_), [self = shared_from_this()](std::error_code ended, std::size_t size) {
    if (ended) return;
    if (!self->body_) {
      self->request_.append(self->block_.data(), size);
      self->answer();
    }
    self->read();
  });
}

GANGWAY_INLINE void metrics_connection::answer() {
  if (request_.find("\n\r\n") == std::string::npos && request_.find("\n\n") == std::string::npos) {
    if (request_.size() > max_request_bytes) refuse("431 Request Header Fields Too Large", "the request is too long");
    return;
  }
  const auto words = words_of(std::string_view{request_}.substr(0, request_.find('\n')));
  if (words.size() != 3 || !words[2].starts_with("HTTP/1.")) return refuse("400 Bad Request", "this is not HTTP/1");
  if (words[0] != "GET" && words[0] != "HEAD") return refuse("405 Method Not Allowed", "only GET and HEAD are allowed");
  const std::string_view path = words[1].substr(0, words[1].find('?'));
  if (path != "/metrics" && path != "/") return refuse("404 Not Found", "the metrics are at /metrics");
  try {
    reply("200 OK", make_page_());
  } catch (const std::exception& thrown) {
    refuse("503 Service Unavailable", thrown.what());
  }
}

GANGWAY_INLINE void metrics_connection::reply(std::string_view status, page body) {
  body_ = std::move(body);
  head_ = fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\n"
      "Allow: GET, HEAD\r\nConnection: close\r\n\r\n",
      status, body_->size());
  const std::array<asio::const_buffer, 2> parts{
      asio::buffer(head_), asio::buffer(*body_, request_.starts_with("HEAD ") ? 0 : body_->size())};
  asio::async_write(socket_, parts, [self = shared_from_this()](std::error_code ignored, std::size_t /*size*/) {
    self->socket_.shutdown(asio::socket_base::shutdown_send, ignored);
  });
}

GANGWAY_INLINE void metrics_connection::refuse(std::string_view status, const std::string& why) {
  reply(status, std::make_shared<const std::string>(why + '\n'));
}

GANGWAY_INLINE void metrics_connection::close() {
  std::error_code ignored;
  socket_.close(ignored);
}

}  // namespace gangway::detail
