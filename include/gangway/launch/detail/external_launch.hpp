#pragma once

#include <functional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/group/any_transport.hpp>

namespace gangway::detail::control {

/// Runs a job whose workers are the processes that srun, mpirun or torchrun has started. Every process calls this, and
/// rank 0 also runs the driver. Lost workers are not replaced.
///
/// If the job's one role needs all the processes, the job has a fixed size: it ends as soon as any worker is lost or
/// leaves, and every process returns a failure.
job_result run_under_launcher(any_transport transport, const job_options& options,
                              const std::function<void(worker&)>& work);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/external_launch.ipp>
#endif
