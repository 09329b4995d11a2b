// mpirun --bind-to none -n RANKS bench_groups_mpi shm|tcp
// Times Gangway and this MPI in the same processes.
#include <mpi.h>

#include <gangway/core/detail/os/shared_memory.hpp>

#include "bench/groups/bare_copy.hpp"
#include "bench/groups/measure.hpp"
#include "bench/groups/own_core.hpp"

using support::floats;

namespace {

struct mpi_group {
  mpi_group() {
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }

  int rank() const { return own_rank; }
  int size() const { return ranks; }
  static void barrier() { MPI_Barrier(MPI_COMM_WORLD); }
  static void send(int to, floats data) { MPI_Send(data.data(), count(data), MPI_FLOAT, to, 0, MPI_COMM_WORLD); }
  static void receive(int from, floats data) {
    MPI_Recv(data.data(), count(data), MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  static void sendrecv(int to, floats data, int from, floats room) {
    MPI_Sendrecv(data.data(), count(data), MPI_FLOAT, to, 0, room.data(), count(room), MPI_FLOAT, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  static void broadcast(floats data, int root) { MPI_Bcast(data.data(), count(data), MPI_FLOAT, root, MPI_COMM_WORLD); }
  static void sum(floats data) {
    MPI_Allreduce(MPI_IN_PLACE, data.data(), count(data), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  }
  static void sum_scatter(floats all, floats own) {
    MPI_Reduce_scatter_block(all.data(), own.data(), count(own), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  }
  static void allgather(floats own, floats all) {
    MPI_Allgather(own.data(), count(own), MPI_FLOAT, all.data(), count(own), MPI_FLOAT, MPI_COMM_WORLD);
  }
  void all_to_all(floats outgoing, floats incoming) const {
    const int each = count(outgoing) / ranks;
    MPI_Alltoall(outgoing.data(), each, MPI_FLOAT, incoming.data(), each, MPI_FLOAT, MPI_COMM_WORLD);
  }

  static int count(floats data) { return static_cast<int>(data.size()); }

  int own_rank = 0;
  int ranks = 0;
};

using gangway::detail::shared_memory;

shared_memory share(std::size_t size, int rank) {
  shared_memory memory = rank == 0 ? shared_memory{"bare-copy", size} : shared_memory{};
  auto ticket = rank == 0 ? memory.ticket() : gangway::detail::shared_memory_ticket{};
  MPI_Bcast(&ticket, sizeof ticket, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank != 0) memory = shared_memory{ticket};
  return memory;
}

void compare(std::string_view transport) {
  const mpi_group world;
  support::library_of mpi{world};
  const auto ours = support::join_gangway(transport);
  const bool has_own_core = support::take_own_core(world.rank(), world.ranks);
  std::vector<support::contender> all{{"gangway", *ours}, {"peer", mpi}};

  using desk = support::bare_copy::desk;
  const auto ranks = static_cast<std::size_t>(world.ranks);
  const shared_memory shared = share(sizeof(desk) * ranks, world.rank());
  support::bare_copy bare{
      {reinterpret_cast<desk*>(shared.data()), ranks}, static_cast<std::size_t>(world.rank()), !has_own_core};
  if (transport == "shm" && ranks <= support::bare_copy::most_ranks) all.push_back({"bare", bare, true});
  support::group_timer{world.rank(), world.ranks, all}.run();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  MPI_Init(&argc, &argv);
  compare(argv[1]);
  MPI_Finalize();
}
