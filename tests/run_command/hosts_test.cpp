// `gangway hosts`.
#include "gangway_command.hpp"
#include "support/scratch.hpp"

using namespace support;

TEST_CASE("hosts shows each host's ranks") {
  CHECK(run_to_end({"hosts", "-H", "alpha:2,b:4,c:1", "-np", "3"}).output ==
        "HOST   SLOTS  RANKS\n"
        "alpha  2      0-1\n"
        "b      4      2\n"
        "c      1      none\n");
  CHECK(run_to_end({"hosts", "-n", "2"}).output == "HOST       SLOTS  RANKS\nlocalhost  2      0-1\n");
  CHECK_CONTAINS(run_to_end({"hosts", "-H", "a:9", "-n", "2", "--max-np", "7", "--size-multiple", "2"}).output,
                 "0-5\n");
}

TEST_CASE("a list, a hostfile and a script give the same JSON, with every slot assigned") {
  const scratch folder;
  const std::array sources{words{"-H", "a:2,b:1"},
                           words{"--hostfile", folder.write("hosts", "# ours\r\na slots=2\r\n\r\nb\r\n")},
                           words{"--host-discovery-script", "echo a; echo b:1", "--slots-per-host", "2"}};
  const words& source = sources.at(GENERATE(0, 1, 2));
  words arguments{"hosts", "--json"};
  arguments.insert(arguments.end(), source.begin(), source.end());
  CHECK(run_to_end(arguments).output ==
        R"({"hosts":[{"name":"a","slots":2},{"name":"b","slots":1}],"slots":[)"
        R"({"hostname":"a","rank":0,"local_rank":0,"cross_rank":0,"size":3,"local_size":2,"cross_size":2},)"
        R"({"hostname":"a","rank":1,"local_rank":1,"cross_rank":0,"size":3,"local_size":2,"cross_size":1},)"
        R"({"hostname":"b","rank":2,"local_rank":0,"cross_rank":1,"size":3,"local_size":1,"cross_size":2}]})"
        "\n");
}

TEST_CASE("an empty host list succeeds, but too few slots for the requested size fails") {
  CHECK(run_to_end({"hosts", "--json", "--host-discovery-script", "true"}).output == "{\"hosts\":[],\"slots\":[]}\n");
  const auto result = run_to_end({"hosts", "-H", "a:2", "--min-np", "3"});
  CHECK(result.status.shell_code() == 1);
  CHECK_CONTAINS(result.errors, "3 slots are needed, but the hosts have 2");
  CHECK_CONTAINS(run_to_end({"hosts", "-H", "a:0", "-n", "1"}).errors, "1 slot is needed");
}
