#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/membership.hpp>

namespace gangway::detail {

/// Where bytes for one in-process member wait. Senders and the member itself take the mutex.
struct mailbox {
  /// The stream from one sender.
  struct lane {
    std::weak_ptr<mailbox> sender;
    std::vector<std::byte> bytes;
    bool sender_wants_room = false;
    /// Why the stream has ended, if it has.
    const char* end = nullptr;
  };

  explicit mailbox(const membership& self)
      : credentials{fmt::format("{}/{}/{}", self.generation, self.job, self.secret.reveal())} {}

  /// With the mutex held.
  void announce() {
    news = true;
    if (std::exchange(asleep, false)) bell.ring();
  }

  const std::string credentials;
  const std::string address = secret::random().reveal();
  event_fd bell;
  std::atomic<bool> news = false;

  std::mutex mutex;
  std::map<int, lane> lanes;
  bool asleep = false;
  bool closed = false;
};

/// This process's stations, by address.
class station_directory {
 public:
  static void add(const std::shared_ptr<mailbox>& opened) {
    const std::scoped_lock lock{mutex};
    stations[opened->address] = opened;
  }
  static void remove(const mailbox& closed) {
    const std::scoped_lock lock{mutex};
    stations.erase(closed.address);
  }
  static std::shared_ptr<mailbox> find(const std::string& address) {
    const std::scoped_lock lock{mutex};
    const auto found = stations.find(address);
    return found == stations.end() ? nullptr : found->second.lock();
  }

 private:
  static inline std::mutex mutex;
  static inline std::map<std::string, std::weak_ptr<mailbox>> stations;
};

}  // namespace gangway::detail
