// What real workers keep through a regrouping.

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>

#include "elastic/running_job.hpp"

namespace {

using pids = running_job::pids;

std::set<std::string> sockets_of(int pid) {
  std::set<std::string> found;
  for (const auto& file : std::filesystem::directory_iterator{fmt::format("/proc/{}/fd", pid)}) {
    std::error_code closed;
    const std::string target = std::filesystem::read_symlink(file, closed);
    if (target.starts_with("socket:")) found.insert(target);
  }
  return found;
}

TEST_CASE("survivors that were all neighbors open no connection in a regrouping, and close the dead member's") {
  const std::string hosts = GENERATE("localhost:4", "127.0.0.1:1,127.0.0.2:1,127.0.0.3:1,127.0.0.4:1");
  CAPTURE(hosts);
  running_job job{{.min_workers = 3, .replace_lost = false}, hosts};
  const pids members = job.await_group(4);
  const pids survivors{members[0], members[2], members[3]};
  std::vector<std::set<std::string>> before;
  for (const int pid : survivors) before.push_back(sockets_of(pid));
  ::kill(members[1], SIGKILL);
  job.await_group(3);
  for (std::size_t index = 0; index < survivors.size(); ++index) {
    const auto after = sockets_of(survivors[index]);
    CHECK(std::ranges::includes(before[index], after));
    CHECK(after.size() < before[index].size());
  }
  job.finish();
}

TEST_CASE("the ranks of a host stay consecutive through kills") {
  running_job job{{.min_workers = 2}, "127.0.0.2:3,127.0.0.3:3"};
  std::vector<pids> groups{job.await_group(6)};
  for (const int victim : {1, 4}) {
    ::kill(groups.back()[victim], SIGKILL);
    groups.push_back(job.await_group(6));
  }
  const auto result = job.finish();
  for (const pids& members : groups) {
    std::string hosts;
    for (const int pid : members) hosts += result_of(result, pid).host.back();
    CHECK((hosts == "222333" || hosts == "333222"));
  }
}

TEST_CASE("a program sees who came and went, by IDs that neither change nor return") {
  running_job job{{}, "localhost:3", std::vector<std::string>{"tells-changes"}};
  const pids before = job.await_group(3);
  ::kill(before[1], SIGKILL);
  const pids after = job.await_group(3);
  const auto id_in = [&](int pid, const char* change) {
    const std::string line = job.await_lines(fmt::format("pid {} {} as ID ", pid, change)).at(0);
    return line.substr(line.rfind(' '));
  };
  CHECK(id_in(before[1], "departed") == id_in(before[1], "joined"));
  pids all = before;
  all.insert(all.end(), after.begin(), after.end());
  std::set<std::string> ids;
  for (const int pid : all) ids.insert(id_in(pid, "joined"));
  CHECK(ids.size() == 4);
  CHECK(job.await_lines(" joined as ID ").size() == 4);
  job.finish();
}

}  // namespace
