#include <map>
#include <string>

#include <gangway/launch/detail/remote/slurm_gpus.hpp>

#include "support/catch.hpp"

TEST_CASE("a node's GPUs are summed over their types, and other resources are ignored") {
  using gangway::detail::gpus_in_gres;
  CHECK(gpus_in_gres("") == 0);
  CHECK(gpus_in_gres("gpu:2(IDX:0-1)") == 2);
  CHECK(gpus_in_gres("gpu:a100:3(IDX:0,2-3),nic:4(CNT:4),gpu:1g.5gb:1(IDX:5),shard:8(0/8,8/8)") == 4);
}

TEST_CASE("the GPUs of a job are read node by node, and not from the rest of its array") {
  const auto details = R"(JobId=8 ArrayJobId=7 ArrayTaskId=0 JobName=a
     Nodes=n4 CPU_IDs=0 Mem=0 GRES=gpu:1(IDX:0)

JobId=7 ArrayJobId=7 ArrayTaskId=1 JobName=a
   NumNodes=4 NumCPUs=4 NumTasks=4 CPUs/Task=1 ReqB:S:C:T=0:0:*:*
   JOB_GRES=gpu:5
     Nodes=n[1-2] CPU_IDs=0 Mem=0 GRES=gpu:2(IDX:0-1)
     Nodes=n3 CPU_IDs=0 Mem=0 GRES=gpu:1(IDX:0)
     Nodes=n5 CPU_IDs=0 Mem=0 GRES=
)";
  CHECK(gangway::detail::gpus_in_job_details(details, "7") ==
        std::map<std::string, int>{{"n1", 2}, {"n2", 2}, {"n3", 1}, {"n5", 0}});
}
