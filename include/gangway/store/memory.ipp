#pragma once

#include <gangway/store/detail/table.hpp>
#include <gangway/store/memory.hpp>

namespace gangway::store {

struct memory::contents {
  std::mutex mutex;
  std::condition_variable changed;
  detail::store_table table;
};

/// Holds the lock for one expression, and then wakes the waiting threads.
struct memory::write_guard {
  contents& shared;
  std::scoped_lock<std::mutex> lock{shared.mutex};
  detail::store_table* operator->() const { return &shared.table; }
  ~write_guard() { shared.changed.notify_all(); }
};

GANGWAY_INLINE memory::memory() : shared_{std::make_shared<contents>()} {}

GANGWAY_INLINE void memory::set(std::string_view key, std::string_view value) {
  write_guard { *shared_ } -> set(key, value);
}

GANGWAY_INLINE std::optional<std::string> memory::get(std::string_view key, deadline until) {
  std::unique_lock lock{shared_->mutex};
  shared_->changed.wait_until(lock, until.when(), [&] { return shared_->table.contains(key); });
  return shared_->table.find(key);
}

GANGWAY_INLINE std::int64_t memory::add(std::string_view key, std::int64_t amount) {
  return write_guard { *shared_ } -> add(key, amount);
}

GANGWAY_INLINE std::string memory::claim(std::string_view key, std::string_view value) {
  return write_guard { *shared_ } -> compare_set(key, "", value);
}

GANGWAY_INLINE bool memory::erase(std::string_view key) {
  return write_guard { *shared_ } -> erase(key);
}

}  // namespace gangway::store
