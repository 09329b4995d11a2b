#pragma once

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/detail/foreground/job_registry.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/detail/join/join_loop.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>
#include <gangway/launch/foreground.hpp>

namespace gangway::detail {

using gangway::add_console_log;
using gangway::run_in_foreground;

int report(const std::function<job_result()>& run, std::FILE* results = stdout);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/foreground.ipp>
#endif
