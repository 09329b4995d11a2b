#pragma once

#include <string>

namespace cli {

struct place_command {
  std::string file;
  bool json = false;

  int run() const;
};

}  // namespace cli
