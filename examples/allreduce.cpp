// Four processes add up their gradients. Run it with no arguments: it starts the processes itself.
#include <vector>

#include <gangway/launch/processes.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;

int main() {
  return gw::run_processes<gw::transport::automatic>(4, [](gw::process_group& group) {
    std::vector<float> gradient(1000, static_cast<float>(group.rank()));
    group.allreduce(gradient, gw::sum);
    if (group.rank() == 0) fmt::print("{} members, sum {}\n", group.size(), gradient[0]);
  });
}
