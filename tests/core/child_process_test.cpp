#include <future>
#include <thread>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/process_table.hpp>
#include <gangway/core/detail/os/run_command.hpp>

#include "support/catch.hpp"
#include "support/processes.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using support::error_of;

namespace {

gw::command shell(const std::string& script) { return {.program = "sh", .arguments = {"-c", script}}; }

/// The pid on the first line of a child's output.
pid_t printed_pid(gw::detail::child_process& child) {
  gw::detail::output_pipe output{child.take_output()};
  std::string text;
  while (text.find('\n') == std::string::npos) {
    REQUIRE(output.get() >= 0);
    REQUIRE(gw::detail::wait_for_any({output.get()}, 60s));
    output.read_into(text);
  }
  return std::stoi(text);
}

gw::command parent_of_a_sleeper() {
  auto what = shell("sleep 600 & echo $!; wait");
  what.output = gw::stream::pipe;
  return what;
}

}  // namespace

TEST_CASE("a command gets its arguments, variables and folder, and returns its status and both outputs") {
  const support::scratch folder;
  auto what = shell(R"(echo "$1|$GIVEN|${HOME-none}"; pwd >&2; exit 3)");
  what.arguments.insert(what.arguments.end(), {"sh", "$(a b);'"});
  what.environment = {{"GIVEN", "x=y"}, {"HOME", std::nullopt}};
  what.folder = folder.path();
  const auto result = gw::detail::run_command(what, 60s);
  CHECK(result.output == "$(a b);'|x=y|none\n");
  CHECK(result.errors == canonical(folder.path()).string() + "\n");
  CHECK(result.status.describe() == "exited with status 3");
  CHECK(gw::detail::run_command(shell("kill -TERM $$"), 60s).status.shell_code() == 143);
}

TEST_CASE("a program that cannot be executed is an error that says why") {
  const support::scratch folder;
  const auto why = [](const gw::command& what) { return error_of([&] { gw::detail::child_process{what}; }); };
  CHECK_CONTAINS(why({.program = "no-such-gangway-program"}).what(), "no such program on PATH");
  CHECK_CONTAINS(why({.program = folder / "absent"}).what(), "No such file");
  const auto script = folder.write("script", "#!/bin/sh\r\ntrue\r\n");
  CHECK_CONTAINS(why({.program = script}).what(), "Permission denied");
  permissions(script, std::filesystem::perms::owner_all);
  CHECK_CONTAINS(why({.program = script}).what(), "CRLF");
  CHECK_CONTAINS(why({.program = "true", .folder = folder / "nowhere"}).what(), "nowhere");
  CHECK(why({.program = "true", .arguments = {std::string(1, '\0')}}).code() == gw::errc::invalid_argument);
}

TEST_CASE("a command is killed at its deadline or output limit, and its leftover children do not delay it") {
  CHECK(error_of([] { gw::detail::run_command(shell("sleep 600"), 20ms); }).code() == gw::errc::timed_out);
  CHECK(error_of([] { gw::detail::run_command({.program = "yes"}, 60s, 1000); }).code() == gw::errc::bad_input);
  CHECK(gw::detail::run_command(shell("head -c 1000000 /dev/zero"), 60s).output.size() == 1'000'000);
  CHECK(support::ends(std::stoi(gw::detail::run_command(shell("sleep 600 & echo $!"), 60s).output)));
}

TEST_CASE("a child gets the descriptors passed to it and no others") {
  auto passed = gw::detail::make_pipe();
  const gw::detail::descriptor inheritable{::fcntl(passed.reading.get(), F_DUPFD, 50)};
  auto what = shell(fmt::format("read -r word; echo $word >&3; test ! -e /proc/$$/fd/{}", inheritable.get()));
  what.input = gw::stream::pipe;
  what.descriptors = {passed.writing.get()};
  gw::detail::child_process child{what};
  REQUIRE(::write(child.take_input().get(), "hello\n", 6) == 6);
  CHECK(child.wait(60s) == gw::exit_status{});
  std::string text;
  gw::detail::output_pipe{std::move(passed.reading)}.read_into(text);
  CHECK(text == "hello\n");
}

TEST_CASE("a child outlives the thread that started it, and its process group is killed when it is destroyed") {
  std::optional<gw::detail::child_process> child;
  std::thread{[&] { child.emplace(parent_of_a_sleeper()); }}.join();
  const pid_t grandchild = printed_pid(*child);
  CHECK_FALSE(child->wait(50ms));
  const pid_t pid = child->pid();
  child.reset();
  CHECK(::kill(pid, 0) != 0);
  CHECK(support::ends(grandchild));
}

TEST_CASE("a process that has taken over an ID is not signalled") {
  gw::detail::child_process child{shell("exec sleep 600")};
  const auto found = gw::detail::inspect_process(child.pid()).value();
  auto earlier = found;
  --earlier.start_time;
  gw::detail::signal_process(earlier, SIGKILL);
  gw::detail::signal_process(found, SIGTERM);
  CHECK(child.wait(60s) == gw::exit_status{.signal = SIGTERM});
}

TEST_CASE("the ID of a child that the program has reaped is not used for signals") {
  gw::detail::child_process child{shell("exec sleep 600")};
  // It stands for a process group that has got the ID since.
  gw::detail::child_process other{
      {.program = "perl",
       .arguments = {"-e", "setpgrp 0, shift; syswrite STDOUT, qq($$\\n); sleep 600", std::to_string(child.pid())},
       .output = gw::stream::pipe}};
  REQUIRE(::getpgid(printed_pid(other)) == child.pid());
  child.signal(SIGKILL);
  REQUIRE(::waitpid(child.pid(), nullptr, 0) == child.pid());
  child.kill();
  other.signal(SIGTERM);
  CHECK(other.wait(60s) == gw::exit_status{.signal = SIGTERM});
}

TEST_CASE("threads start children at the same time") {
  std::vector<std::future<std::string>> answers;
  answers.reserve(16);
  for (int n = 0; n < 16; ++n) {
    answers.push_back(std::async(std::launch::async, [n] {
      return gw::detail::run_command({.program = "echo", .arguments = {std::to_string(n)}}, 60s).output;
    }));
  }
  for (int n = 0; n < 16; ++n) CHECK(answers[n].get() == fmt::format("{}\n", n));
}

TEST_CASE("descendants end when their ancestor is killed") {
  if (std::getenv("GANGWAY_TEST_ANCESTOR") != nullptr) {
    gw::detail::child_process child{parent_of_a_sleeper()};
    const pid_t grandchild = printed_pid(child);
    ::dprintf(STDERR_FILENO, "%d", grandchild);
    std::raise(SIGKILL);
  }
  auto again = gw::this_program();
  again.arguments = {"descendants end when their ancestor is killed"};
  again.environment = {{"GANGWAY_TEST_ANCESTOR", "1"}};
  const auto result = gw::detail::run_command(again, 60s);
  CHECK(result.status.describe() == "was killed by signal 9 (Killed)");
  CHECK(support::ends(std::stoi(result.errors)));
}
