#pragma once

namespace gangway::store {

struct no_secret_t {
  explicit no_secret_t() = default;
};

/// Pass this instead of a secret for PyTorch's plain protocol: anybody who reaches the port can read and write any key.
inline constexpr no_secret_t no_secret;

}  // namespace gangway::store
