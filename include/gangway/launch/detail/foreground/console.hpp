// Writing to the standard output and error in a way that a reader cannot block for ever once the job must end.
#pragma once

#include <cstdio>
#include <string_view>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>

namespace gangway::detail::console {

/// Throws `errc::system` if the write fails.
void write(std::FILE* stream, std::string_view text);

/// After this time, `write` drops what the stream has no room for. It applies to writes that are waiting already.
void stop_waiting_at(clock::time_point when);

/// Whether any text has been dropped since `stop_waiting_at`.
bool has_dropped_text();

}  // namespace gangway::detail::console

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/console.ipp>
#endif
