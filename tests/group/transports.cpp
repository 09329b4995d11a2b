#include <gangway/transport/automatic.hpp>
#include <gangway/transport/inproc.hpp>

#include "group/transports.hpp"

namespace support {

const std::vector<named_transport>& all_transports() {
  static const std::vector<named_transport> all{{"inproc", inproc()},
                                                {"tcp", gw::any_transport::of<gw::transport::tcp>()},
                                                {"shm", gw::any_transport::of<gw::transport::shm>()},
                                                {"automatic", gw::any_transport::of<gw::transport::automatic>()}};
  return all;
}

gw::any_transport transport_named(std::string_view name) {
  return std::ranges::find(all_transports(), name, &named_transport::name)->transport;
}

gw::any_transport inproc() { return gw::any_transport::of<gw::transport::inproc>(); }

void run_on_hosts(const std::string& hosts, const std::function<void(gw::process_group&)>& work) {
  auto members = gw::detail::local_members(static_cast<int>(hosts.size()), {});
  for (gw::membership& each : members) {
    each.host = hosts[each.rank];
    each.address = fmt::format("127.0.0.{}", 2 + hosts[each.rank] - 'a');
  }
  gw::detail::run_members(gw::any_transport::of<gw::transport::automatic>(), members, work);
}

}  // namespace support
