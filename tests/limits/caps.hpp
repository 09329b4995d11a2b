#pragma once

#include <cstddef>
#include <fstream>
#include <optional>
#include <string>

#include <sys/resource.h>
#include <unistd.h>

#include "support/catch.hpp"

namespace limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Lowers one of this process's soft limits for the lifetime of the object.
class lowered_limit {
 public:
  using resource = decltype(RLIMIT_DATA);

  lowered_limit(resource which, rlim_t most) : which_{which} {
    REQUIRE(::getrlimit(which_, &usual_) == 0);
    const rlimit lower{most, usual_.rlim_max};
    REQUIRE(::setrlimit(which_, &lower) == 0);
  }
  lowered_limit(const lowered_limit&) = delete;
  lowered_limit& operator=(const lowered_limit&) = delete;
  ~lowered_limit() { ::setrlimit(which_, &usual_); }

 private:
  resource which_;
  rlimit usual_{};
};

/// Caps memory and time: allocating much more than `more_memory` fails, and SIGALRM ends the test after two minutes.
class capped {
 public:
  explicit capped(std::size_t more_memory = 128 * mebibyte) {
    ::alarm(120);
    // Not under a sanitizer, which reserves a terabyte at start, maps far more than it uses, and aborts if refused.
    const std::size_t held = data_bytes();
    if (held < std::size_t{1} << 38) memory_.emplace(RLIMIT_DATA, held + more_memory);
  }
  capped(const capped&) = delete;
  capped& operator=(const capped&) = delete;
  ~capped() { ::alarm(0); }

  static std::size_t data_bytes() {
    std::ifstream status{"/proc/self/status"};
    for (std::string word; status >> word && word != "VmData:";) continue;
    std::size_t kibibytes = 0;
    status >> kibibytes;
    return kibibytes << 10;
  }

 private:
  std::optional<lowered_limit> memory_;
};

}  // namespace limits
