// mpirun -n RANKS bench_groups_mpi
#include <mpi.h>

#include "bench/groups/measure.hpp"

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
  static void sum(floats data) {
    MPI_Allreduce(MPI_IN_PLACE, data.data(), count(data), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  }
  void all_to_all(floats outgoing, floats incoming) const {
    const int each = count(outgoing) / ranks;
    MPI_Alltoall(outgoing.data(), each, MPI_FLOAT, incoming.data(), each, MPI_FLOAT, MPI_COMM_WORLD);
  }

  static int count(floats data) { return static_cast<int>(data.size()); }

  int own_rank = 0;
  int ranks = 0;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  mpi_group group;
  support::group_timer{group}.run();
  MPI_Finalize();
}
