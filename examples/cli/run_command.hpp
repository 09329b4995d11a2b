#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gangway/launch/torchrun_options.hpp>

#include "job_settings.hpp"
#include "torchrun_settings.hpp"

// `gangway run`.
namespace cli {

struct run_command {
  std::vector<std::string> program;  ///< With its arguments. If empty, a host that joins runs the driver's program.
  bool program_follows_dashes = false;
  bool is_module = false, no_python = false, run_path = false;
  std::optional<bool> torch_store;
  std::optional<std::string> stop_signals;
  std::string output_folder;
  bool timestamps = false;
  bool no_prefix = false;
  job_settings job;
  torchrun_settings torchrun;
  gangway::torchrun_options agent;

  /// Throws if the flags contradict each other.
  void check() const;

  int run() const;
};

}  // namespace cli
