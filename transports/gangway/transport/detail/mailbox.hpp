#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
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

  explicit mailbox(const membership& self);

  /// With the mutex held.
  void announce();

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
  static void add(const std::shared_ptr<mailbox>& opened);
  static void remove(const mailbox& closed);
  static std::shared_ptr<mailbox> find(const std::string& address);

 private:
  static inline std::mutex mutex;
  static inline std::map<std::string, std::weak_ptr<mailbox>> stations;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/transport/detail/mailbox.ipp>
#endif
