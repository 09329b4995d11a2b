#pragma once

#include <string_view>

namespace gangway::detail {

/// How the message of a timeout ends if its diagnosis has proven a deadlock. The message goes unchanged to the other
/// members and to the driver, which does not retry such a failure.
inline constexpr std::string_view deadlock_verdict = "; this is a deadlock: the calls wait for each other in a cycle";

inline bool names_deadlock(std::string_view message) { return message.ends_with(deadlock_verdict); }

}  // namespace gangway::detail
