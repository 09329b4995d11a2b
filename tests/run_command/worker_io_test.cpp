// A worker's arguments and variables, and how its output is printed and saved.
#include <ctime>
#include <filesystem>

#include <gangway/core/detail/os/run_command.hpp>

#include "gangway_command.hpp"
#include "support/scratch.hpp"

using namespace support;

TEST_CASE("each worker has Horovod's and torchrun's rank variables") {
  running_program job{
      job_command({"-np", "3", "-H", "127.0.0.2:2,127.0.0.3:4", "--reset-limit", "7"},
                  shell("echo $HOROVOD_HOSTNAME $HOROVOD_RANK/$HOROVOD_SIZE $HOROVOD_LOCAL_RANK/$HOROVOD_LOCAL_SIZE "
                        "$HOROVOD_CROSS_RANK/$HOROVOD_CROSS_SIZE; echo $RANK/$WORLD_SIZE $LOCAL_RANK/$LOCAL_WORLD_SIZE "
                        "$GROUP_RANK/$GROUP_WORLD_SIZE $TORCHELASTIC_RESTART_COUNT/$TORCHELASTIC_MAX_RESTARTS >&2"))};
  require_exit(job, 0);
  CHECK(sorted_lines(job.output) == words{"[0]<stdout>:127.0.0.2 0/3 0/2 0/2", "[1]<stdout>:127.0.0.2 1/3 1/2 0/1",
                                          "[2]<stdout>:127.0.0.3 2/3 0/1 1/2"});
  CHECK(sorted_lines(job.errors) ==
        words{"[0]<stderr>:0/3 0/2 0/2 0/7", "[1]<stderr>:1/3 1/2 0/2 0/7", "[2]<stderr>:2/3 0/1 1/2 0/7"});
  CHECK(job.events_named("worker_started").size() == 3);
  CHECK(job.events_named("worker_lost").empty());
  CHECK(number_after(job.await_event("generation_ready"), R"("size":)") == 3);
}

TEST_CASE("the flags determine the size as horovodrun's do") {
  const auto size_under = [](const words& flags) {
    running_program job{job_command(flags, shell("echo size=$WORLD_SIZE"))};
    require_exit(job, 0);
    return number_after(job.output, "size=");
  };
  CHECK(size_under({}) == 1);
  CHECK(size_under({"-n", "3", "--min-np", "2"}) == 3);
  CHECK(size_under({"-n", "2", "--max-np", "4"}) == 4);
  CHECK(size_under({"-n", "2", "--spares", "1"}) == 2);
  CHECK(size_under({"-H", "localhost:2,127.0.0.2:3"}) == 5);
  CHECK(size_under({"-H", "localhost:5", "--size-multiple", "2"}) == 4);
  CHECK(size_under({"-n", "2", "-H", "localhost:3"}) == 2);
  CHECK(size_under({"-n", "2", "--min-np", "1", "-H", "localhost:3"}) == 3);
  CHECK(size_under({"-n", "2", "--host-discovery-script", "echo localhost", "--slots-per-host", "3"}) == 3);
}

TEST_CASE("the program's arguments arrive as typed, with or without --") {
  const words awkward{"a b", "", "$HOME", "'\"", "[a,b]", "-np", "-n", "--help", "--", "++", "cut", "*"};
  words arguments = GENERATE(words{"run", "--no-prefix", "-np", "1", "--"}, words{"run", "--no-prefix", "-n1"},
                             words{"run", "--blacklist-cooldown-range", "1", "2", "--no-prefix"},
                             words{"run", "--no-prefix", "--num-proc=1", "--blacklist-cooldown-range", "1", "2"});
  arguments.insert(arguments.end(), {"printf", "<%s>\\n"});
  std::string expected;
  for (const auto& each : awkward) expected += '<' + arguments.emplace_back(each) + ">\n";
  const auto result = run_to_end(arguments);
  CHECK(result.errors.empty());
  CHECK(result.output == expected);
}

TEST_CASE("lines stay whole and in order, however they are written") {
  // Each line is written in three pieces, and the last has no newline.
  const auto script = "i=0; while [ $i -lt 500 ]; do printf $RANK; printf ' '; echo $i; i=$((i+1)); done; printf end";
  running_program job{job_command({"-n", "4"}, shell(script))};
  require_exit(job, 0);
  for (int rank = 0; rank < 4; ++rank) {
    words expected;
    expected.reserve(501);
    for (int line = 0; line < 500; ++line) expected.push_back(fmt::format("[{0}]<stdout>:{0} {1}", rank, line));
    expected.push_back(fmt::format("[{}]<stdout>:end", rank));
    CHECK(running_program::lines_with(job.output, fmt::format("[{}]", rank)) == expected);
  }
}

TEST_CASE("empty and long lines are prefixed once each") {
  const auto result = run_to_end({"run", "sh", "-c", "echo; head -c 300000 /dev/zero | tr '\\0' x; echo; echo"});
  CHECK(result.output == "[0]<stdout>:\n[0]<stdout>:" + std::string(300000, 'x') + "\n[0]<stdout>:\n");
}

TEST_CASE("lines can be prefixed with a timestamp") {
  const auto result = run_to_end({"run", "--prefix-output-with-timestamp", "echo", "hello"});
  INFO(result.output);
  const std::string time = result.output.substr(0, result.output.find('['));
  std::tm parsed{.tm_isdst = -1};
  REQUIRE(::strptime(time.c_str(), "%a %b %e %T %Y", &parsed) == time.c_str() + time.size());
  CHECK(std::abs(std::mktime(&parsed) - std::time(nullptr)) < 2 * 3600);
  CHECK(result.output == time + "[0]<stdout>:hello\n");
}

TEST_CASE("a rank's output files span its restarts, and those of an earlier job are kept") {
  const scratch folder;
  folder.write("logs/rank.0/stdout", "stale\n");
  folder.write("logs/rank.0/stderr", "stale\n");
  running_program job{
      job_command({"--output-filename", folder / "logs"},
                  shell("echo start $TORCHELASTIC_RESTART_COUNT; [ $TORCHELASTIC_RESTART_COUNT = 1 ]"))};
  require_exit(job, 0);
  CHECK(contents_of(folder / "logs/rank.0/stdout") == "start 0\nstart 1\n");
  CHECK(contents_of(folder / "logs/rank.0/stderr").empty());
  CHECK(contents_of(folder / "logs/run.1/rank.0/stdout") == "stale\n");
  CHECK(job.output == "[0]<stdout>:start 0\n[0]<stdout>:start 1\n");

  running_program pair{job_command({"-n", "2", "--output-filename", folder / "new/logs"}, shell("echo $RANK >&2"))};
  require_exit(pair, 0);
  CHECK(contents_of(folder / "new/logs/rank.1/stderr") == "1\n");
}

TEST_CASE("a worker does not inherit ignored signals") {
  // The command itself ignores SIGPIPE, which a child would inherit.
  CHECK(run_to_end({"run", "--no-prefix", "sh", "-c", "yes | head -n 1"}).errors.empty());
}

TEST_CASE("the job ends when the reader of its output exits") {
  const auto result = gangway::detail::run_command(
      {.program = "sh", .arguments = {"-c", R"("$0" run -n 2 --no-prefix yes | head -n 1)", gangway_path}},
      std::chrono::minutes{2});
  CHECK(result.output == "y\n");
  CHECK_CONTAINS(result.errors, "cannot write the standard output");
}

TEST_CASE("--verbose prints the events, and --events replaces its file") {
  const scratch folder;
  const auto file = folder.write("events", R"({"time":0,"event":"stale"})");
  const auto result = run_to_end({"run", "--verbose", "--events", file, "true"});
  CHECK_CONTAINS(result.errors, " worker_started rank=0 pid=");
  CHECK(contents_of(file).starts_with(R"({"time":)"));
  CHECK(contents_of(file).find("stale") == std::string::npos);
  CHECK_CONTAINS(contents_of(file), R"("event":"job_finished","status":0)");
}
