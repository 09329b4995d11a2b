// Usage errors, and jobs that fail before any worker runs.
#include <filesystem>

#include "gangway_command.hpp"
#include "support/scratch.hpp"

using namespace support;

namespace {

void check_error(int code, const words& arguments, const char* cause) {
  const auto result = run_to_end(arguments);
  CHECK_CONTAINS(result.errors, cause);
  INFO(result.errors);
  CHECK(result.status.shell_code() == code);
  CHECK(result.output.empty());
}

}  // namespace

TEST_CASE("a usage error names its cause and exits with 2") {
  check_error(2, {"run", "-n", "2"}, "A program to run is required");
  check_error(2, {"run", "--"}, "A program to run is required");
  check_error(2, {"run", "-n"}, "--num-proc");
  check_error(2, {"run", "--typo", "true"}, "--typo");
  check_error(2, {"run", "-n", "0", "true"}, "0 is not a whole number from 1");
  check_error(2, {"run", "-n", "2", "--min-np", "3", "true"}, "--min-np 3 is more than -n 2");
  check_error(2, {"run", "-n", "4", "--max-np", "3", "true"}, "-n 4 is more than --max-np 3");
  check_error(2, {"hosts", "--min-np", "4", "--max-np", "3"}, "--min-np 4 is more than --max-np 3");
  check_error(2, {"run", "-n", "3", "--size-multiple", "2", "true"}, "multiple");
  check_error(2, {"run", "-H", "localhost:x", "true"}, "the number of slots");
  check_error(2, {"run", "-H", "", "true"}, "host name");
  check_error(2, {"run", "-H", "localhost:1", "--hostfile", "hosts", "true"}, "excludes");
  check_error(2, {"run", "--transport", "inproc", "true"}, "inproc is for threads");
  check_error(2, {"run", "--blacklist-cooldown-range", "9", "3", "true"}, "cooldown range");
  check_error(2, {"run", "--blacklist-cooldown-range", "9", "true"}, "true is not a number of seconds");
  check_error(2, {"run", "--listen", "localhost:http", "true"}, "PORT or ADDRESS:PORT");
  check_error(2, {"run", "--join", "localhost"}, "HOST:PORT");
  check_error(2, {"run", "--host-name", "a", "true"}, "--host-name needs --join");
  check_error(2, {"run", "--resources", "GPU=1, GPU = 2", "true"}, "GPU is given twice");
  for (const char* amounts : {"GPU", "=1", "GPU=", "GPU=-0", "GPU=inf", "GPU=nan", "GPU=1 2"}) {
    check_error(2, {"run", "--resources", amounts, "true"}, "is not NAME=N");
  }
  for (const char* seconds : {"0", "-1", "nan", "inf", "5s", "1,5"}) {
    check_error(2, {"run", "--heartbeat-timeout", seconds, "true"}, "--heartbeat-timeout");
  }
}

TEST_CASE("a job that cannot start exits with 1 at once, and runs nothing") {
  const scratch folder;
  const std::string plain_file = folder.write("file", "localhost:1\nlocalhost slots=many\n");
  check_error(1, {"run", "-n", "2", "no-such-program"}, "no-such-program");
  check_error(1, {"run", plain_file}, "Permission denied");
  check_error(1, {"run", "-n", "3", "-H", "localhost:2", "echo"}, "3 slots are needed, but the hosts have 2");
  check_error(1, {"run", "--hostfile", plain_file, "echo"}, "file:2: the number of slots");
  check_error(1, {"run", "--hostfile", folder / "absent", "echo"}, "absent: No such file");
  check_error(1, {"run", "--host-discovery-script", "echo broken >&2; exit 3", "echo"}, "status 3: broken");
  check_error(1, {"run", "--events", folder / "absent/events", "echo"}, "absent/events: No such file");
  check_error(1, {"run", "--output-filename", plain_file, "echo"}, "cannot make the folder");
}

TEST_CASE("a job waits for slots no longer than the elastic timeout") {
  const words flags{"-n", "2", "--host-discovery-script", "echo localhost:1"};
  auto by_variable = job_command(flags, {"true"});
  by_variable.environment["HOROVOD_ELASTIC_TIMEOUT"] = "0.1";
  auto by_flag = by_variable;
  by_flag.arguments.insert(by_flag.arguments.begin() + 1, {"--elastic-timeout", "8"});
  running_program first{by_variable}, second{by_flag};
  require_exit(first, 1);
  require_exit(second, 1);
  CHECK_CONTAINS(first.errors, "after 0.1 s");
  CHECK_CONTAINS(second.errors, "needs 2 workers, and has only 1 after 8 s");
}

TEST_CASE("a job waits for its first hosts no longer than the start timeout") {
  check_error(1, {"run", "--start-timeout", "0.5", "--host-discovery-script", "exec sleep 600", "true"}, "0.5 s");
}
