#include <chrono>
#include <future>
#include <string>
#include <vector>

#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>

#include "support/catch.hpp"

TEST_CASE("a blocking call, such as a DNS lookup, is abandoned at the deadline") {
  std::promise<int> release;
  const auto hangs = [released = release.get_future().share()] { return released.get(); };
  CHECK_FALSE(gangway::detail::call_with_deadline(std::chrono::milliseconds{10}, hangs));
  release.set_value(7);
  CHECK(gangway::detail::call_with_deadline(std::chrono::minutes{1}, hangs) == 7);
}

TEST_CASE("a name is resolved by its deadline, and an IP address needs no lookup") {
  CHECK(gangway::detail::resolve("localhost", 80, std::chrono::minutes{1}).front().address().is_loopback());
  const auto literal = gangway::detail::resolve("[::1]", 80, gangway::duration::zero()).front();
  CHECK(gangway::detail::join_address(literal.address().to_string(), literal.port()) == "[::1]:80");
}

TEST_CASE("one rule decides what a host name is, with or without a port") {
  using gangway::detail::is_host_name, gangway::detail::join_address, gangway::detail::parse_host_and_port;
  for (const std::string& name :
       std::vector<std::string>{"a", "Node_1.example-net", "10.0.0.7", "::", "fe80::1%eth0", std::string(255, 'a')}) {
    CAPTURE(name);
    CHECK(is_host_name(name));
    CHECK(parse_host_and_port(name).value().host == name);
    const auto address = parse_host_and_port(join_address(name, 80)).value();
    CHECK(address.host == name);
    CHECK(address.port == 80);
  }
  for (const std::string& name : std::vector<std::string>{"", "-v", "me@a", "a b", "a/b", "a;b", "a?b", "a]", "a\x7F",
                                                          "n\xC5\x93ud", std::string(256, 'a')}) {
    CAPTURE(name);
    CHECK_FALSE(is_host_name(name));
    CHECK_FALSE(parse_host_and_port(name));
    CHECK_FALSE(parse_host_and_port(name + ":80"));
  }
  for (const char* bad_port : {"a:", "a:x", "a:65536", "[::1]80"}) CHECK_FALSE(parse_host_and_port(bad_port));
}
