#pragma once

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Ends a process that ran `main` only to become a worker. Unlike `std::exit`, it first destroys the local variables of
/// its callers, so that a stream declared in `main` is flushed. The code after the call does not run.
///
/// The process exits with `status` in every case: if a `catch (...)` swallows the unwinding or exits by itself, if a
/// `noexcept` function or a joinable `std::thread` stops it, and if the destructors take longer than `timeout`.
[[noreturn]] void exit_worker(int status, duration timeout);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/exit_worker.ipp>
#endif
