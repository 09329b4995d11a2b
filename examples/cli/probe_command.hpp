#pragma once

#include <map>
#include <optional>
#include <string>

namespace cli {

struct probe_command {
  std::string root = "/";
  std::map<std::string, double> configured;
  std::optional<int> timeout_seconds;
  bool json = false;

  int run() const;
};

}  // namespace cli
