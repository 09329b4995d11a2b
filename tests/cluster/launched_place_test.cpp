#include <gangway/cluster/detail/launcher_env.hpp>

#include "support/catch.hpp"
#include "support/scoped_variables.hpp"

namespace gw = gangway;
using support::error_of;

namespace {

std::string place_here() {
  const auto place = gw::detail::detect_launcher();
  return place ? fmt::format("{}: {} of {}", place->launcher, place->rank, place->size) : "none";
}

std::string tf_task(std::string_view type, std::string_view chief = "[fd00::1]:80") {
  return fmt::format(
      R"({{"cluster":{{"chief":["{}"],"worker":["b:1"],"ps":["c:1"]}},"task":{{"type":"{}","index":0}}}})", chief,
      type);
}

}  // namespace

TEST_CASE("the innermost launcher gives the place") {
  const support::scoped_variables batch{
      {{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "9"}, {"WORLD_SIZE", "3"}, {"TF_CONFIG", "{}"}}};
  CHECK(place_here() == "none");
  const support::scoped_variables step{{{"SLURM_PROCID", "8"},
                                        {"SLURM_STEP_ID", "0"},
                                        {"SLURM_STEP_NUM_TASKS", "9"},
                                        {"SLURM_STEP_NODELIST", "n[09-10]"},
                                        {"SLURM_NODEID", "0"},
                                        {"SLURM_LOCALID", "0"},
                                        {"PMI_RANK", "6"},
                                        {"PMI_SIZE", "7"}}};
  CHECK(place_here() == "srun: 8 of 9");
  CHECK(gw::detail::detect_launcher()->serves);
  CHECK(gw::detail::detect_launcher()->host == "n09");
  const support::scoped_variables mpich{{{"MPI_LOCALNRANKS", "1"}}};
  CHECK(place_here() == "mpirun: 6 of 7");
  const support::scoped_variables open_mpi{{{"OMPI_COMM_WORLD_RANK", "4"}, {"OMPI_COMM_WORLD_SIZE", "5"}}};
  CHECK(place_here() == "mpirun: 4 of 5");
  const support::scoped_variables tensorflow{{{"TF_CONFIG", tf_task("worker")}}};
  CHECK(place_here() == "TF_CONFIG: 1 of 2");
  CHECK(gw::detail::detect_launcher()->host == "fd00::1");
  CHECK(gw::detail::detect_launcher()->port == 80);
  const support::scoped_variables torchrun{{{"RANK", "2"}}};
  CHECK(place_here() == "RANK and WORLD_SIZE: 2 of 3");
}

TEST_CASE("variables that make no sense are named") {
  const auto refusal = [](const std::map<std::string, std::string>& values) -> std::string {
    const support::scoped_variables given{values};
    return error_of(place_here).what();
  };
  CHECK_CONTAINS(refusal({{"OMPI_COMM_WORLD_RANK", "0"}}), "OMPI_COMM_WORLD_SIZE is not set");
  CHECK_CONTAINS(refusal({{"RANK", "0"}, {"WORLD_SIZE", "2"}, {"MASTER_PORT", "70000"}}), "MASTER_PORT is \"70000\"");
  CHECK_CONTAINS(refusal({{"MPI_LOCALNRANKS", "2"}, {"PMI_ID", "0"}}), "without -pmi-port");
  CHECK_CONTAINS(refusal({{"TF_CONFIG", tf_task("ps")}}), "only the chief and the workers");
  for (const char* bad : {"a", "a:", "a:0", "a:65536", ":1", "[::1", "[::1]1", "grpc://a:1", R"([\ta]:1)"}) {
    CHECK_CONTAINS(refusal({{"TF_CONFIG", tf_task("worker", bad)}}), "not HOST:PORT");
  }
}
