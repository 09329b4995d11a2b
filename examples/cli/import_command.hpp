#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <gangway/graph/import_options.hpp>

namespace cli {

struct import_command {
  std::vector<std::filesystem::path> files;
  std::string dataset;
  gangway::import_options options;

  int run() const;
};

}  // namespace cli
