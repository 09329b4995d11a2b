#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <thread>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/launcher.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/probe/confine.hpp>
#include <gangway/probe/none.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway {

/// What each worker of a job runs.
using worker_function = std::function<void(worker&)>;

/// A launcher that runs each worker as a thread of this process. The job ends only when all of them have returned.
launcher thread_launcher(any_transport transport, worker_function work, any_probe probe = probe::none{});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/thread_launcher.ipp>
#endif
