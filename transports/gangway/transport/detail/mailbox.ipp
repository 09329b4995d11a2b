#pragma once

#include <gangway/transport/detail/mailbox.hpp>

namespace gangway::detail {

GANGWAY_INLINE mailbox::mailbox(const membership& self)
    : credentials{fmt::format("{}/{}/{}", self.generation, self.job, self.secret.reveal())} {}

GANGWAY_INLINE void mailbox::announce() {
  news = true;
  if (std::exchange(asleep, false)) bell.ring();
}

GANGWAY_INLINE void station_directory::add(const std::shared_ptr<mailbox>& opened) {
  const std::scoped_lock lock{mutex};
  stations[opened->address] = opened;
}

GANGWAY_INLINE void station_directory::remove(const mailbox& closed) {
  const std::scoped_lock lock{mutex};
  stations.erase(closed.address);
}

GANGWAY_INLINE std::shared_ptr<mailbox> station_directory::find(const std::string& address) {
  const std::scoped_lock lock{mutex};
  const auto found = stations.find(address);
  return found == stations.end() ? nullptr : found->second.lock();
}

}  // namespace gangway::detail
