#pragma once

#include <map>
#include <optional>
#include <string>

#include <gangway/core/deadline.hpp>

#include "job_settings.hpp"

// The subcommands that only look at something and print it: hosts, status, probe and place.
namespace cli {

struct hosts_command {
  bool json = false;
  job_settings job;

  int run() const;
};

struct status_command {
  std::optional<int> pid;
  std::string address;
  bool json = false, watch = false;
  std::optional<gangway::duration> interval;

  int run() const;
};

struct probe_command {
  std::string root = "/";
  std::map<std::string, double> resources;
  std::optional<gangway::duration> timeout;
  bool json = false;

  int run() const;
};

struct place_command {
  std::string file;
  bool json = false;

  int run() const;
};

}  // namespace cli
