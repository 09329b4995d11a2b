#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/cluster/environment.hpp>

#include "support/catch.hpp"
#include "support/scoped_variables.hpp"

namespace gw = gangway;
using support::error_of;

namespace {

std::string describe_launcher() {
  const auto found = gw::detect_launcher();
  return found ? fmt::format("{}: {} of {}", found->name, found->rank, found->size) : "none";
}

std::string tf_task(std::string_view type, std::string_view chief = "[fd00::1]:80") {
  return fmt::format(
      R"({{"cluster":{{"chief":["{}"],"worker":["b:1"],"ps":["c:1"]}},"task":{{"type":"{}","index":0}}}})", chief,
      type);
}

}  // namespace

TEST_CASE("the innermost launcher gives the rank and size") {
  const support::scoped_variables batch{
      {{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "9"}, {"WORLD_SIZE", "3"}, {"TF_CONFIG", "{}"}}};
  CHECK(describe_launcher() == "none");
  const support::scoped_variables step{{{"SLURM_PROCID", "8"},
                                        {"SLURM_STEP_ID", "0"},
                                        {"SLURM_STEP_NUM_TASKS", "9"},
                                        {"SLURM_STEP_NODELIST", "n[09-10]"},
                                        {"SLURM_NODEID", "0"},
                                        {"SLURM_LOCALID", "0"},
                                        {"PMI_RANK", "6"},
                                        {"PMI_SIZE", "7"}}};
  CHECK(describe_launcher() == "srun: 8 of 9");
  CHECK(gw::detail::read_launcher_env()->serves_store);
  CHECK(gw::detail::read_launcher_env()->host == "n09");
  const support::scoped_variables mpich{{{"MPI_LOCALNRANKS", "1"}}};
  CHECK(describe_launcher() == "mpirun: 6 of 7");
  const support::scoped_variables open_mpi{{{"OMPI_COMM_WORLD_RANK", "4"}, {"OMPI_COMM_WORLD_SIZE", "5"}}};
  CHECK(describe_launcher() == "mpirun: 4 of 5");
  const support::scoped_variables tensorflow{{{"TF_CONFIG", tf_task("worker")}}};
  CHECK(describe_launcher() == "TF_CONFIG: 1 of 2");
  CHECK(gw::detail::read_launcher_env()->host == "fd00::1");
  CHECK(gw::detail::read_launcher_env()->port == 80);
  const support::scoped_variables torchrun{{{"RANK", "2"}}};
  CHECK(describe_launcher() == "RANK and WORLD_SIZE: 2 of 3");
}

TEST_CASE("an invalid launcher variable is named in the error") {
  const auto error_with = [](const std::map<std::string, std::string>& values) -> std::string {
    const support::scoped_variables given{values};
    return error_of(describe_launcher).what();
  };
  CHECK_CONTAINS(error_with({{"OMPI_COMM_WORLD_RANK", "0"}}), "OMPI_COMM_WORLD_SIZE is not set");
  CHECK_CONTAINS(error_with({{"RANK", "0"}, {"WORLD_SIZE", "2"}, {"MASTER_PORT", "70000"}}),
                 "MASTER_PORT is \"70000\"");
  CHECK_CONTAINS(error_with({{"MPI_LOCALNRANKS", "2"}, {"PMI_ID", "0"}}), "without -pmi-port");
  CHECK_CONTAINS(error_with({{"TF_CONFIG", tf_task("ps")}}), "only the chief and the workers");
  for (const char* bad : {"a", "a:", "a:0", "a:65536", ":1", "[::1", "[::1]1", "grpc://a:1", R"([\ta]:1)"}) {
    CHECK_CONTAINS(error_with({{"TF_CONFIG", tf_task("worker", bad)}}), "not HOST:PORT");
  }
}
