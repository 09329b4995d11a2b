#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/query_status.hpp>

namespace gangway {

GANGWAY_INLINE job_status query_status(const std::string& address, const secret& key, deadline until) {
  namespace control = detail::control;
  asio::io_context context{1};
  const auto connection = std::make_shared<control::control_connection>(asio::ip::tcp::socket{context}, key);
  std::optional<job_status> status;
  error failure{errc::timed_out, fmt::format("timed out waiting for the driver at {} to answer", address)};
  connection->on_messages = [&](std::vector<control::message> messages) {
    if (auto* reply = std::get_if<control::status_reply>(&messages.front())) status = std::move(reply->status);
  };
  connection->on_closed = [&](const error& cause) { failure = cause; };
  connection->connect(address, until);
  connection->send(control::status_request{});
  context.run_until(until.when());
  if (!status) throw error{failure};
  return *std::move(status);
}

}  // namespace gangway
