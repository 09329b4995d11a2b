// bench_groups_encrypted, once on each host, with RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT
// Times an encrypted group and a plain one in the same processes.
#include <gangway/cluster/environment.hpp>

#include "bench/groups/measure.hpp"
#include "bench/groups/own_core.hpp"

int main() {
  const auto encrypted = support::join_gangway("tcp", true);
  const auto plain = support::join_gangway("tcp", false);
  const gangway::launcher_info world = gangway::detect_launcher().value();
  support::take_own_core(world.rank, world.size);
  support::group_timer{world.rank, world.size, {{"gangway", *encrypted}, {"peer", *plain}}}.run();
  return 0;
}
