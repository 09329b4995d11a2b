#pragma once

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// A background service, such as the lookup server, that a group keeps alive until all peers have released it, even
/// after the object that started it is destroyed.
struct background_service {
  virtual ~background_service() = default;
  virtual bool finished() const = 0;
  /// Called when the group's call timeout changes.
  virtual void set_timeout(duration timeout) = 0;
};

}  // namespace gangway::detail
