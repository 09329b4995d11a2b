#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job_settings.hpp"

// The commands that run and watch jobs.
namespace cli {

struct run_command {
  std::vector<std::string> program;  ///< With its arguments.
  std::string output_folder;
  bool timestamps = false;
  bool no_prefix = false;
  job_settings job;

  int run() const;
};

struct hosts_command {
  bool json = false;
  job_settings job;

  int run() const;
};

struct status_command {
  std::optional<int> pid;
  std::string address;
  bool json = false;

  int run() const;
};

}  // namespace cli
