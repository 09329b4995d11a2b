#pragma once

namespace gangway {

/// Thrown on all members by a commit that has succeeded, to leave this group for the next. It is not a failure, and not
/// a `std::exception`, so that error handlers let it through.
struct roster_change {};

}  // namespace gangway
