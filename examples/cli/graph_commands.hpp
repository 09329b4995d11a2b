#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <gangway/graph/lookup_file_options.hpp>
#include <gangway/graph/multilevel_options.hpp>

#include "job_settings.hpp"

// The graph subcommands. They are plain structs, so that only the file that parses flags has to compile CLI11.
namespace cli {

struct generate_command {
  std::string dataset;
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
  std::string structure = "uniform";
  int chunks = 4;
  std::uint64_t seed = 0;

  int run() const;
};

struct partition_command {
  std::string dataset;
  std::string parts;
  std::string method = "multilevel";
  gangway::multilevel_options options;
  std::string checkpoint;
  gangway::duration checkpoint_interval = std::chrono::seconds{10};
  job_settings job;

  int run() const;
};

struct cut_command {
  std::string dataset;
  std::string parts;
  std::optional<std::uint32_t> parts_from;
  bool halos = false;
  bool json = false;
  std::string checkpoint;
  gangway::duration checkpoint_interval = std::chrono::seconds{10};
  job_settings job;

  int run() const;
};

struct lookup_command {
  std::string dataset;
  std::string parts;
  std::string book;
  bool edges = false;
  std::string ids;
  std::string print = "partition";
  std::string out = "-";
  gangway::lookup_file_options options;
  job_settings job;

  int run() const;
};

}  // namespace cli
