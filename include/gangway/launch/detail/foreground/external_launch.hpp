#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/cluster/environment.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/route_search.hpp>
#include <gangway/elastic/driver.hpp>
#include <gangway/group/detail/collectives/broadcast_string.hpp>
#include <gangway/launch/detail/foreground/signal_watch.hpp>
#include <gangway/launch/thread_launcher.hpp>

/// A job of the processes that another launcher has started. Rank 0 also hosts the driver, and nobody is replaced.
namespace gangway::detail::control {

job_result run_under_launcher(any_transport transport, const job_options& options, const worker_function& work);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/external_launch.ipp>
#endif
