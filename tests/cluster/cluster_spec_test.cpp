#include <gangway/cluster/tf_config.hpp>

#include "support/catch.hpp"

namespace gw = gangway;
using gw::cluster_spec;
using gw::task_id;
using support::error_of;

TEST_CASE("a cluster spec describes dense and sparse jobs") {
  const auto spec =
      cluster_spec::from_json(R"({"worker": {"10": "c:1", "2": "b:1"}, "ps": {"0": "a\":1"}, "idle": []})");
  CHECK(spec.jobs() == std::vector<std::string>{"idle", "ps", "worker"});
  CHECK(spec.num_tasks("worker") == 2);
  CHECK(spec.task_indices("worker") == std::vector{2, 10});
  CHECK(spec.task_address({"worker", 10}) == "c:1");
  CHECK(spec.job_tasks("worker").size() == 11);
  CHECK(spec.job_tasks("worker")[2] == "b:1");
  CHECK_FALSE(spec.job_tasks("worker")[0]);
  CHECK(spec.to_json() == R"({"idle":[],"ps":["a\":1"],"worker":{"2":"b:1","10":"c:1"}})");
  CHECK(cluster_spec::from_json(spec.to_json()) == spec);
  CHECK(cluster_spec{spec.as_map()} == spec);
  CHECK(error_of([&] { spec.num_tasks("chief"); }).code() == gw::errc::out_of_range);
  CHECK(error_of([&] { spec.task_address({"worker", 0}); }).code() == gw::errc::out_of_range);

  CHECK(cluster_spec{{"worker", {"a:1", "b:1"}}} == cluster_spec::from_json(R"({"worker": {"1": "b:1", "0": "a:1"}})"));
  CHECK(cluster_spec{}.empty());
}

TEST_CASE("a malformed cluster spec is an error that names the field") {
  const std::map<std::string, std::string> causes{{R"({"ps": "a:1"})", "ps should be a list"},
                                                  {R"({"ps": [7]})", "ps[0] should be a string"},
                                                  {R"({"ps": {"-1": "a"}})", "ps.-1 needs an index"},
                                                  {R"({"ps": {"2000000000": "a"}})", "needs an index"},
                                                  {R"({"ps": {"1": "a", "01": "b"}})", "ps.01 is given twice"},
                                                  {R"({"ps": [], "ps": []})", "ps is given twice"},
                                                  {R"({"my-job": []})", "my-job is not a job name"},
                                                  {"[]", "should be an object"}};
  for (const auto& cause : causes) {
    CHECK_CONTAINS(error_of([&] { cluster_spec::from_json(cause.first); }).what(), cause.second);
  }
}

TEST_CASE("device names parse in any order and print in canonical order") {
  const std::map<std::string, std::string> printed{
      {"/job:worker/replica:0/task:1/device:GPU:2", "/job:worker/replica:0/task:1/device:GPU:2"},
      {"/gpu:1/task:3/job:a_B2", "/job:a_B2/task:3/device:GPU:1"},
      {"/job:*/replica:*/CPU:0", "/device:CPU:0"},
      {"/device:GPU", "/device:GPU:*"},
      {"/", ""},
      {"", ""}};
  for (const auto& [given, expected] : printed) CHECK(gw::device_name::parse(given).to_string() == expected);
  for (const char* bad : {"job:a", "/job:my-job", "/job:1a", "/job:", "/task:-1", "/task:1x", "/task", "/tpu:0",
                          "/job:a/job:b", "/device:GPU:1:2", "/job:a//task:0"}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(gw::device_name::parse(bad), gw::error);
  }
  CHECK(task_id{"ps", 3}.name() == "/job:ps/replica:0/task:3");
  CHECK(task_id::parse("/task:3/job:ps") == task_id{"ps", 3});
  CHECK_THROWS_AS(task_id::parse("/job:ps"), gw::error);
  CHECK_THROWS_AS(task_id::parse("/job:ps/replica:1/task:0"), gw::error);
}

TEST_CASE("TF_CONFIG is read and written") {
  ::unsetenv("TF_CONFIG");
  CHECK(gw::tf_config::from_environment().cluster.empty());
  CHECK_FALSE(gw::tf_config::from_environment().task);
  ::setenv("TF_CONFIG", "", 1);
  CHECK_CONTAINS(error_of(gw::tf_config::from_environment).what(), "TF_CONFIG is not valid JSON");
  ::setenv("TF_CONFIG", R"({"task": {"index": "0", "type": "worker"}, "rpc_layer": "grpc", "environment": "cloud",
                            "cluster": {"worker": ["b:2222"], "chief": ["a:2222"]}})",
           1);
  auto config = gw::tf_config::from_environment();
  ::unsetenv("TF_CONFIG");
  CHECK(
      config.to_json() ==
      R"({"cluster":{"chief":["a:2222"],"worker":["b:2222"]},"task":{"type":"worker","index":0},"rpc_layer":"grpc"})");
  CHECK(config.master() == "grpc://b:2222");
  config.cluster = {{"worker", {"b:2222"}}};
  CHECK(config.master().empty());
  config.session_master = "elsewhere";
  CHECK(gw::tf_config::from_json(config.to_json()).master() == "elsewhere");
  CHECK_CONTAINS(error_of([] { gw::tf_config::from_json(R"({"task": {"type": "ps", "index": 1.5}})"); }).what(),
                 "task.index");
}

TEST_CASE("roles decide ranks, the chief and the leader") {
  const cluster_spec full{{"chief", {"a"}}, {"worker", {"b", "c"}}, {"ps", {"d"}}, {"evaluator", {"e"}}};
  const auto as = [](const cluster_spec& cluster, task_id task) { return gw::tf_config{cluster, std::move(task)}; };
  CHECK(as(full, {"chief", 0}).is_chief());
  CHECK(as(full, {"worker", 1}).rank() == 2);
  CHECK(as(full, {"worker", 1}).world_size() == 3);
  CHECK(as(full, {"worker", 1}).leader() == task_id{"chief", 0});
  CHECK_FALSE(as(full, {"worker", 0}).is_chief());
  CHECK_FALSE(as(full, {"ps", 0}).rank());
  CHECK(as(full, {"evaluator", 0}).is_chief());
  CHECK(as(full, {"evaluator", 0}).world_size() == 1);
  CHECK_FALSE(as(full, {"evaluator", 0}).leader());

  const cluster_spec workers{{"worker", {"b", "c"}}};
  CHECK(as(workers, {"worker", 0}).is_chief());
  CHECK(as(workers, {"worker", 1}).leader() == task_id{"worker", 0});
  CHECK(gw::tf_config{}.is_chief());
  CHECK_THROWS_AS(as(workers, {"worker", 2}).rank(), gw::error);
  CHECK_THROWS_AS(as(workers, {"ps", 0}).rank(), gw::error);
  CHECK_THROWS_AS(as(cluster_spec{{"chief", {"a", "b"}}}, {"chief", 0}).rank(), gw::error);
  CHECK_THROWS_AS(as(cluster_spec::from_json(R"({"worker": {"5": "a"}})"), {"worker", 5}).rank(), gw::error);
}
