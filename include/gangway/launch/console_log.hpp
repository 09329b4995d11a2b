#pragma once

#include <cstdio>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>

// What a program that drives a job prints on the terminal.
namespace gangway {

/// Writes `text` to `stdout` or `stderr` at once. Unlike `fwrite`, it waits if the stream is full and non-blocking (ssh
/// leaves it so), and throws `errc::system` if the write fails.
void write_console(std::FILE* console, std::string_view text);

/// Extends `options.on_event` to report on standard error the problems that the job survives: lost workers, timeouts, waits for
/// workers or resources, cordoned hosts, probe warnings and discovery failures.
void add_console_log(job_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/console_log.ipp>
#endif
