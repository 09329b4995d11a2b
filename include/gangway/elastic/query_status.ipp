#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/query_status.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway {

GANGWAY_INLINE job_status query_status(const std::string& address, const secret& key, deadline until) {
  namespace control = detail::control;
  asio::io_context context{1};
  const auto connection = std::make_shared<control::control_connection>(asio::ip::tcp::socket{context}, key);
  std::optional<job_status> status;
  error failure{errc::timed_out, "does not answer"};
  connection->on_messages = [&](std::vector<control::message> messages) {
    if (auto* reply = std::get_if<control::status_reply>(&messages.front())) status = std::move(reply->status);
  };
  connection->on_closed = [&](const error& cause) { failure = cause; };
  const auto where = control::driver_address::parse(address);
  const auto endpoints = detail::resolve(where.host, where.port, until);
  connection->call(endpoints, until.remaining());
  connection->send(control::status_request{});
  context.run_until(until.when());
  if (!status) detail::fail(failure.code(), "the driver at {} {}", address, failure.what());
  return *std::move(status);
}

}  // namespace gangway
