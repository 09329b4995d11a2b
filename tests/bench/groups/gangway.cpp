// Compiled once, and linked into each program that times Gangway.
#include <gangway/cluster/environment.hpp>
#include <gangway/transport/automatic.hpp>

#include "bench/groups/library.hpp"

namespace gw = gangway;

namespace support {
namespace {

struct gangway_group {
  gw::process_group group;

  int rank() const { return group.rank(); }
  int size() const { return group.size(); }
  void barrier() { group.barrier(); }
  void send(int to, floats data) { group.send(to, data); }
  void receive(int from, floats data) { group.receive(from, data); }
  void sendrecv(int to, floats data, int from, floats room) { group.sendrecv(to, data, from, room); }
  void broadcast(floats data, int root) { group.broadcast(data, root); }
  void sum(floats data) { group.allreduce(data, gw::sum); }
  void sum_scatter(floats all, floats own) { group.reduce_scatter(all, own, gw::sum); }
  void allgather(floats own, floats all) { group.allgather(own, all); }
  void all_to_all(floats outgoing, floats incoming) { group.all_to_all(outgoing, incoming); }
};

}  // namespace

std::unique_ptr<library> join_gangway(std::string_view transport, bool encrypt) {
  // On one host the default transport is shared memory, so that row shows what users get.
  const auto chosen = transport == "tcp" ? gw::any_transport::of<gw::transport::tcp>()
                                         : gw::any_transport::of<gw::transport::automatic>();
  return std::make_unique<library_of<gangway_group>>(
      gangway_group{gw::join_from_environment(chosen, {.encrypt = encrypt})});
}

}  // namespace support
