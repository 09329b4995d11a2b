#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/group/membership.hpp>

namespace gangway::detail {

/// The incoming streams of one member of the in-process transport. Senders and the member itself lock the mutex.
struct mailbox {
  /// The stream from one sender.
  struct stream {
    std::weak_ptr<mailbox> sender;
    std::vector<std::byte> bytes;
    bool sender_wants_room = false;
    /// Why the stream has ended, if it has.
    const char* end = nullptr;
  };

  explicit mailbox(const membership& self)
      : credentials{fmt::format("{}/{}/{}", self.generation, self.job, self.secret.reveal())} {}

  /// Flags new input, and wakes the member if it sleeps. The mutex must be held.
  void notify() {
    has_input = true;
    if (std::exchange(asleep, false)) wakeup.notify();
  }

  const std::string credentials;
  const std::string address = secret::random().reveal();
  event_fd wakeup;
  std::atomic<bool> has_input = false;

  std::mutex mutex;
  std::map<int, stream> streams;
  bool asleep = false;
  bool closed = false;
};

/// This process's mailboxes, by address.
class mailbox_directory {
 public:
  static void add(const std::shared_ptr<mailbox>& opened) {
    const std::scoped_lock lock{mutex};
    mailboxes[opened->address] = opened;
  }
  static void remove(const mailbox& closed) {
    const std::scoped_lock lock{mutex};
    mailboxes.erase(closed.address);
  }
  static std::shared_ptr<mailbox> find(const std::string& address) {
    const std::scoped_lock lock{mutex};
    const auto found = mailboxes.find(address);
    return found == mailboxes.end() ? nullptr : found->second.lock();
  }

 private:
  static inline std::mutex mutex;
  static inline std::map<std::string, std::weak_ptr<mailbox>> mailboxes;
};

}  // namespace gangway::detail
