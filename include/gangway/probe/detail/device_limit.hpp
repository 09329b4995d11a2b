#pragma once

namespace gangway::detail {

/// Of one kind on one host.
inline constexpr int max_devices = 4096;

}  // namespace gangway::detail
