// bench_groups_gloo RANK RANKS EMPTY_FOLDER, once for each rank
#include <algorithm>
#include <memory>
#include <vector>

#include <gloo/allgather.h>
#include <gloo/allreduce.h>
#include <gloo/alltoall.h>
#include <gloo/barrier.h>
#include <gloo/broadcast.h>
#include <gloo/math.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/transport/tcp/device.h>

#include "bench/groups/measure.hpp"

using support::floats;

namespace {

struct gloo_group {
  std::shared_ptr<gloo::Context> context;
  std::vector<float> copy;

  int rank() const { return context->rank; }
  int size() const { return context->size; }
  void barrier() const {
    gloo::BarrierOptions options{context};
    gloo::barrier(options);
  }
  void send(int to, floats data) const {
    const auto buffer = context->createUnboundBuffer(data.data(), data.size_bytes());
    buffer->send(to, 0);
    buffer->waitSend();
  }
  void receive(int from, floats data) const {
    const auto buffer = context->createUnboundBuffer(data.data(), data.size_bytes());
    buffer->recv(from, 0);
    buffer->waitRecv();
  }
  void sendrecv(int to, floats data, int from, floats room) const {
    const auto buffer = context->createUnboundBuffer(data.data(), data.size_bytes());
    buffer->send(to, 0);
    receive(from, room);
    buffer->waitSend();
  }
  void broadcast(floats data, int root) const {
    gloo::BroadcastOptions options{context};
    options.setOutput(data.data(), data.size());
    options.setRoot(root);
    gloo::broadcast(options);
  }
  void sum(floats data) const {
    gloo::AllreduceOptions options{context};
    options.setOutput(data.data(), data.size());
    options.setReduceFunction(static_cast<void (*)(void*, const void*, const void*, std::size_t)>(&gloo::sum<float>));
    gloo::allreduce(options);
  }
  /// Gloo has no such call for unbound buffers, so this is an allreduce of a copy.
  void sum_scatter(floats all, floats own) {
    copy.assign(all.begin(), all.end());
    sum(copy);
    std::ranges::copy(floats{copy}.subspan(rank() * own.size(), own.size()), own.begin());
  }
  void allgather(floats own, floats all) const {
    gloo::AllgatherOptions options{context};
    options.setInput(own.data(), own.size());
    options.setOutput(all.data(), all.size());
    gloo::allgather(options);
  }
  void all_to_all(floats outgoing, floats incoming) const {
    gloo::AlltoallOptions options{context};
    options.setInput(outgoing.data(), outgoing.size());
    options.setOutput(incoming.data(), incoming.size());
    gloo::alltoall(options);
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  auto device = gloo::transport::tcp::CreateDevice("127.0.0.1");
  gloo::rendezvous::FileStore store{argv[3]};
  const auto context = std::make_shared<gloo::rendezvous::Context>(std::stoi(argv[1]), std::stoi(argv[2]));
  context->connectFullMesh(store, device);
  support::library_of gloo{gloo_group{context}};
  support::group_timer{context->rank, context->size, {{"alone", gloo}}}.run();
  gloo.barrier();
}
