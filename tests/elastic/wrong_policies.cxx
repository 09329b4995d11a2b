// Each policy here lacks one member, which the compiler's error must name.

#include <gangway/discovery/fixed.hpp>
#include <gangway/job.hpp>

namespace gw = gangway;

struct discovery {
  gw::host_list find_hosts(gw::deadline);
};

struct transport_without_arm {
  explicit transport_without_arm(const gw::membership&);
  std::string address();
  void connect(int, const std::string&);
  void disconnect(int);
  std::size_t send(int, std::span<const std::byte>, std::span<const std::byte>);
  bool progress(gw::inbox&);
  int descriptor();
};

struct transport : transport_without_arm {
  using transport_without_arm::transport_without_arm;
  bool arm();
};

struct probe {};

using without_discover = gw::job<discovery, transport>;
using without_arm = gw::job<gw::discovery::fixed, transport_without_arm>;
using without_devices = gw::job<gw::discovery::fixed, transport, probe>;
