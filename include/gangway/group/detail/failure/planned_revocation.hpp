#pragma once

#include <string_view>

#include <gangway/core/error.hpp>

namespace gangway::detail {

/// What revokes a group when `roster_change` destroys a request that cannot finish. It is no failure, and it proves
/// that one member has completed the commit.
inline error left_for_roster_change() {
  return {errc::revoked, "the members have left this group for a roster change"};
}

inline bool is_planned_revocation(const error& cause) {
  return cause.code() == errc::revoked && std::string_view{cause.what()} == left_for_roster_change().what();
}

}  // namespace gangway::detail
