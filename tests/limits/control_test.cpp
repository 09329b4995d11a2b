#include <vector>

#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/elastic/detail/protocol/message_codec.hpp>

#include "caps.hpp"
#include "heartbeat_server.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using limits::heartbeat_server;

namespace {

bool is_answered(const limits::raw_client& member) {
  const std::string beat = gw::detail::control::encode(gw::detail::control::heartbeat{});
  return member.send(beat) && member.receive<std::uint64_t>() == beat.size();
}

}  // namespace

TEST_CASE("a control message that declares over a gibibyte closes its own connection, and no other") {
  const heartbeat_server driver;
  const limits::capped cap;
  const auto bystander = driver.member();
  const auto greedy = driver.member();
  greedy.send(GENERATE((std::uint64_t{1} << 30) + 1, ~std::uint64_t{}));
  CHECK(greedy.is_closed_by_server());
  CHECK(is_answered(bystander));
}

TEST_CASE("the driver keeps at most 1,024 unauthenticated connections, and still admits members") {
  const heartbeat_server driver;
  const limits::capped cap;
  gw::detail::allow_descriptors_for(512);
  const auto early = driver.member();
  std::vector<limits::raw_client> unauthenticated(1030);
  for (const auto& each : unauthenticated) each.call(driver.port);
  CHECK(is_answered(driver.member()));
  for (std::size_t age = 0; age < 7; ++age) CHECK(unauthenticated[age].is_closed_by_server());
  CHECK_FALSE(unauthenticated.back().is_closed_by_server(0s));
  CHECK(is_answered(early));
}
