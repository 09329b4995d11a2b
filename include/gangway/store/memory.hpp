#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include <gangway/store/detail/table.hpp>
#include <gangway/store/store.hpp>

namespace gangway::store {

/// A store for the threads of one process. Copies share one map, and any thread may use any copy.
class memory {
 public:
  void set(std::string_view key, std::string_view value) { edit()->set(key, value); }
  std::int64_t add(std::string_view key, std::int64_t amount) { return edit()->add(key, amount); }
  std::string claim(std::string_view key, std::string_view value) { return edit()->compare_set(key, "", value); }
  bool erase(std::string_view key) { return edit()->erase(key); }

  std::optional<std::string> get(std::string_view key, deadline until) {
    std::unique_lock lock{shared_->mutex};
    shared_->changed.wait_until(lock, until.when(), [&] { return shared_->table.contains(key); });
    return shared_->table.find(key);
  }

 private:
  struct contents {
    std::mutex mutex;
    std::condition_variable changed;
    detail::store_table table;
  };

  /// Holds the lock for one expression, and then wakes those who wait.
  struct editor {
    contents& edited;
    std::scoped_lock<std::mutex> lock{edited.mutex};
    detail::store_table* operator->() const { return &edited.table; }
    ~editor() { edited.changed.notify_all(); }
  };

  editor edit() { return {*shared_}; }

  std::shared_ptr<contents> shared_ = std::make_shared<contents>();
};

}  // namespace gangway::store
