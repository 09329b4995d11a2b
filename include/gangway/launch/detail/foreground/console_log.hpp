#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/event.hpp>

namespace gangway::detail {

/// Tells whoever watches the terminal of the troubles that a job gets over. One that ends the job is the result's to
/// tell, so a loss is held back until the job is seen to go on.
class console_log {
 public:
  void operator()(const event& what);

 private:
  static void say(std::string_view text) { print_now(stderr, fmt::format("gangway: {}\n", text)); }

  std::string first_loss_;
  int losses_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/console_log.ipp>
#endif
