#pragma once

#include <fstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include <gangway/core/detail/os/this_process.hpp>

namespace gangway::detail {

/// The command lines of this process's parent, its parent and so on, as far as they can be read.
inline std::vector<std::vector<std::string>> ancestors() {
  constexpr std::size_t most = 64;
  std::vector<std::vector<std::string>> commands;
  for (int pid = ::getppid(); pid > 0 && commands.size() < most;) {
    std::ifstream status{fmt::format("/proc/{}/status", pid)};
    commands.push_back(command_line_of(std::to_string(pid)));
    pid = 0;
    for (std::string field; pid == 0 && status >> field;) {
      if (field == "PPid:") status >> pid;
    }
  }
  return commands;
}

}  // namespace gangway::detail
