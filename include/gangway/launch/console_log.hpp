#pragma once

#include <cstdio>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>

// What a program that drives a job prints on the terminal.
namespace gangway {

/// Writes `text` to `stdout` or `stderr` at once. Unlike `fwrite`, it waits if the stream is full and non-blocking (ssh
/// leaves it so), and throws `errc::system` if the write fails. Once a signal has ended a job and its grace period is
/// over, it waits no more, and drops what does not fit.
void write_console(std::FILE* console, std::string_view text);

/// Writes `gangway: MESSAGE` as a line of the standard error, in the same way. It never throws, so that a failed write
/// cannot cost the user a job's result or status.
void write_diagnostic(std::string_view message) noexcept;

/// Extends `options.on_event` to report on standard error the problems that the job survives: lost workers, timeouts,
/// waits for workers or resources, cordoned hosts, probe warnings and discovery failures.
void add_console_log(job_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/console_log.ipp>
#endif
