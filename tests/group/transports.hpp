#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gangway/launch/threads.hpp>

#include "support/catch.hpp"
#include "support/expect.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;

namespace support {

struct named_transport {
  std::string name;
  gw::any_transport transport;
};

/// The built-in transports, with their names.
const std::vector<named_transport>& all_transports();
gw::any_transport transport_named(std::string_view name);
gw::any_transport inproc();

/// Runs one member for each letter, on a simulated host of that name: shared memory within a host, and TCP between
/// hosts.
void run_on_hosts(const std::string& hosts, const std::function<void(gw::process_group&)>& work);

/// Gives members so long to reply to a timeout diagnosis that a busy machine cannot make one look frozen.
inline constexpr gw::group_options long_heartbeat_timeout{.heartbeat_timeout = 10min};

}  // namespace support
