#pragma once

#include <algorithm>
#include <cmath>
#include <exception>
#include <future>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway::detail::probing {

void check_amount(const std::string& name, double amount);

/// A probe at work on a thread of its own, because a call into a broken driver can neither be timed nor interrupted.
class running_probe {
 public:
  running_probe(const any_probe& probe, probe_context context);
  running_probe(const running_probe&) = delete;
  running_probe& operator=(const running_probe&) = delete;
  ~running_probe();

  /// What it found, or only a warning. Call once.
  inventory answer();

 private:
  std::string title_;
  deadline until_;
  duration allowed_;
  std::future<inventory> answer_;
  std::thread thread_;
};

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/running_probe.ipp>
#endif
