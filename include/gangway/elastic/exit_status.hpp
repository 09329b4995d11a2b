// How a program that drives a job tells its caller why the job has ended.
#pragma once

#include <csignal>
#include <exception>
#include <string_view>

#include <gangway/core/error.hpp>

namespace gangway {

namespace detail {

// How the message of a preemption begins: that of a whole job, and that of a host which joined one. An error's text
// goes unchanged to every host.
inline constexpr std::string_view preemption_message = "the job was preempted";
inline constexpr std::string_view host_preemption_message = "this host has left the job";

}  // namespace detail

/// The exit status of a preempted job. It is what a shell reports for a process that SIGTERM has killed.
inline constexpr int exit_preempted = 128 + SIGTERM;

/// Whether a job's failure is a preemption, so that the job is worth running again as it is.
inline bool is_preemption(const error& failure) {
  const std::string_view message = failure.what();
  return failure.code() == errc::revoked &&
         (message.starts_with(detail::preemption_message) || message.starts_with(detail::host_preemption_message));
}

/// The status with which to exit after `failure`: `exit_preempted` for a preemption, and otherwise 1.
inline int exit_status_for(const std::exception& failure) {
  const auto* ours = dynamic_cast<const error*>(&failure);
  return ours != nullptr && is_preemption(*ours) ? exit_preempted : 1;
}

}  // namespace gangway
