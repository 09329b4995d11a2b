#pragma once

#include <functional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/worker.hpp>

namespace gangway::detail {

/// The life of a worker process that an agent has started. Returns its exit status.
///
/// SIGTERM makes it leave at the next commit. SIGINT, SIGHUP and SIGQUIT end it as they would any process, but only
/// after it has saved its last commit.
int run_worker_process(any_transport transport, join_options options, const std::function<void(worker&)>& work);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/worker_process.ipp>
#endif
