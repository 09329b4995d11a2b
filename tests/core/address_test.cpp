#include <chrono>
#include <future>

#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>

#include "support/catch.hpp"

TEST_CASE("a call that hangs, as a name server may, is left at the deadline") {
  std::promise<int> release;
  const auto hangs = [released = release.get_future().share()] { return released.get(); };
  CHECK_FALSE(gangway::detail::answer_by(std::chrono::milliseconds{10}, hangs));
  release.set_value(7);
  CHECK(gangway::detail::answer_by(std::chrono::minutes{1}, hangs) == 7);
}

TEST_CASE("a name is resolved by its deadline, and an address needs no time") {
  CHECK(gangway::detail::resolve("localhost", 80, std::chrono::minutes{1}).front().address().is_loopback());
  const auto literal = gangway::detail::resolve("[::1]", 80, gangway::duration::zero()).front();
  CHECK(gangway::detail::join_address(literal.address().to_string(), literal.port()) == "[::1]:80");
}
