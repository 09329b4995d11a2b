#include <netinet/in.h>
#include <sys/socket.h>

#include <gangway/core/detail/os/descriptor.hpp>

#include "group/checked_call.hpp"

TEST_CASE("members on IPv6 and IPv4 form one group") {
  const gw::detail::descriptor probe{::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in6 loopback{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
  SKIP_UNLESS(::bind(probe.get(), reinterpret_cast<const sockaddr*>(&loopback), sizeof loopback) == 0,
              "this host has no IPv6 loopback address");
  auto members = gw::detail::local_members(3, {});
  members[0].address = members[2].address = "::1";
  CHECK_NOTHROW(gw::detail::run_members(support::transport_named("tcp"), members, [](gw::process_group& group) {
    support::checked_call{group, std::mt19937_64{6}, 20'000, false}.all_to_all();
  }));
}
