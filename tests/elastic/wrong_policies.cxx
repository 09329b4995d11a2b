// Each policy here lacks one member, which the compiler's complaint must name.

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>

namespace gw = gangway;

struct discovery {
  gw::host_list find_hosts(gw::deadline);
};

struct restless_transport {
  explicit restless_transport(const gw::membership&);
  std::string address();
  void connect(int, const std::string&);
  std::size_t send(int, std::span<const std::byte>, std::span<const std::byte>);
  bool progress(gw::inbox&);
  int descriptor();
};

struct transport : restless_transport {
  using restless_transport::restless_transport;
  bool arm();
};

struct probe {};

using without_discover = gw::job<discovery, transport>;
using without_arm = gw::job<gw::discovery::fixed, restless_transport>;
using without_devices = gw::job<gw::discovery::fixed, transport, probe>;
