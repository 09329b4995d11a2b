#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/run_command.hpp>

#include "group/transports.hpp"
#include "support/reserved_port.hpp"
#include "support/scratch.hpp"

namespace {

gw::command this_test(const char* hidden_case) {
  gw::command again = gw::this_program();
  again.arguments = {hidden_case};
  return again;
}

}  // namespace

TEST_CASE("run_processes returns its members' status, and prints the cause of a failure") {
  const auto run = [](const char* scenario) {
    gw::command launcher = this_test("four processes");
    launcher.environment["SCENARIO"] = scenario;
    return gw::detail::run_command(launcher, 60s);
  };
  const auto fine = run("");
  CHECK(fine.status.success());
  CHECK_CONTAINS(fine.output, "total 6\n");
  CHECK_CONTAINS(fine.output, "first call\n");
  CHECK(fine.output.find("first call") == fine.output.rfind("first call"));
  CHECK_CONTAINS(run("revoke").errors, "rank 2 revoked the group: bad input");
  const auto frozen = run("freeze");
  CHECK(frozen.status.code == 1);
  CHECK_CONTAINS(frozen.errors, "frozen");
  const auto thrown = run("throw");
  CHECK(thrown.status.code == 1);
  CHECK(thrown.errors == "rank 2: no data\n");
  const auto killed = run("die");
  CHECK(killed.status.code == 1);
  CHECK_CONTAINS(killed.errors, "rank 2 was killed by signal 9");
}

TEST_CASE("a group forms from the variables that other launchers set") {
  const support::scratch folder;
  const support::reserved_port port;
  gw::command member = this_test("a process with a rank in its environment");
  member.environment = {{"MASTER_ADDR", "127.0.0.1"},
                        {"MASTER_PORT", std::to_string(port.number())},
                        {"WORLD_SIZE", "3"},
                        {"GANGWAY_SECRET_FILE", folder / "secret"}};
  if (GENERATE(false, true)) member.environment["GANGWAY_ADDRESS"] = "127.0.0.2";
  const auto as_rank = [&](const char* rank) {
    member.environment["RANK"] = rank;
    return member;
  };
  member.output = gw::stream::discard;
  gw::detail::child_process second{as_rank("1")};
  gw::detail::child_process third{as_rank("2")};
  CHECK_CONTAINS(gw::detail::run_command(as_rank("0"), 60s).output, "total 3\n");
  CHECK(second.wait(60s) == gw::exit_status{});
  CHECK(third.wait(60s) == gw::exit_status{});

  CHECK_CONTAINS(gw::detail::run_command(as_rank("3"), 60s).output, "RANK is \"3\", but must be a number from 0 to 2");
  member.environment["MASTER_ADDR"] = std::nullopt;
  CHECK_CONTAINS(gw::detail::run_command(as_rank("0"), 60s).output, "MASTER_ADDR is not set");
}
