#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <gangway/graph/dispatch_options.hpp>

#include "job_settings.hpp"

namespace cli {

struct dispatch_command {
  std::string dataset;
  std::string parts;
  std::optional<std::uint32_t> parts_from;
  std::string out;
  gangway::dispatch_options options;
  std::string checkpoint;
  gangway::duration checkpoint_interval = std::chrono::seconds{10};
  job_settings job;

  int run() const;
};

}  // namespace cli
