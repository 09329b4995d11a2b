#pragma once

#include <stdexcept>

namespace sim {

struct violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* guarantee) {
  if (!holds) throw violation{guarantee};
}

}  // namespace sim
