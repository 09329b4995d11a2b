#include <string>

#include <unistd.h>

#include <gangway/launch/detail/torchrun/socket_user.hpp>

#include "support/catch.hpp"

TEST_CASE("both ways find the user of a local client, until it closes its socket") {
  namespace detail = gangway::detail;
  const auto user_of = GENERATE(detail::user_by_netlink, detail::user_by_proc);
  const std::string address = GENERATE("127.0.0.1", "127.0.0.2", "::1", "::ffff:127.0.0.1");
  CAPTURE(address);
  asio::io_context context{1};
  auto listener = detail::listen_on(context, detail::every_interface, 0);
  asio::ip::tcp::socket client{context};
  std::error_code lacks_ipv6;
  client.connect({asio::ip::make_address(address), listener.local_endpoint().port()}, lacks_ipv6);
  if (lacks_ipv6 && address.starts_with(':')) {
    WARN("this host has no IPv6");
    return;
  }
  REQUIRE_FALSE(lacks_ipv6);
  const auto accepted = listener.accept();
  const auto from = accepted.remote_endpoint(), to = accepted.local_endpoint();

  CHECK(user_of(from, to) == ::geteuid());
  CHECK_FALSE(user_of(to, {to.address(), 1}));  // There is a listener at `to`, but no such connection.
  client.close();
  CHECK_FALSE(user_of(from, to));
}
