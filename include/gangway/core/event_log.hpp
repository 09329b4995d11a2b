#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>

// Logging a job's events, to a file or as text.
namespace gangway {

/// Returns a sink for `job_options::on_event` that writes each event at once, as a line of JSON. `-` is standard
/// output. It replaces an earlier events file, and throws `errc::invalid_argument` if `path` holds anything else.
std::function<void(const event&)> open_event_log(const std::filesystem::path& path);

/// The same for hosts that all run one command, and may share the file. It is opened at the first event, which only a
/// driver has. A driver that has taken over from another continues it.
std::function<void(const event&)> open_shared_event_log(std::filesystem::path path);

/// One line in local time, without a newline: `14:03:07.250 worker_started rank=1 pid=4711 host=localhost`.
std::string to_text(const event& what);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/event_log.ipp>
#endif
