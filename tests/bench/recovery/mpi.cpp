// The scenario with Open MPI 5's fault tolerance (ULFM). Without that library there is nothing here to compile or lint.
#ifdef GANGWAY_HAS_OPENMPI5
#define OMPI_SKIP_MPICXX
#include <mpi.h>
// It must follow mpi.h.
#include <mpi-ext.h>

#include "scenario.hpp"

namespace {

/// 0 if the allreduce failed.
int count_members(MPI_Comm group) {
  int count = 1;
  return MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, group) == MPI_SUCCESS ? count : 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  recovery::scenario plan{argv};
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (count_members(MPI_COMM_WORLD) == recovery::workers) recovery::report("started", recovery::now_us());
  do plan.step(rank);
  while (count_members(MPI_COMM_WORLD) != 0);

  MPI_Comm survivors = MPI_COMM_NULL;
  MPIX_Comm_revoke(MPI_COMM_WORLD);
  MPIX_Comm_shrink(MPI_COMM_WORLD, &survivors);
  if (count_members(survivors) == recovery::workers - 1) recovery::report("recovered", recovery::now_us());
  MPI_Finalize();
}
#endif
