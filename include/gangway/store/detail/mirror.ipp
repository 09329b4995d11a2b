#pragma once

#include <optional>
#include <utility>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/store/detail/mirror.hpp>
#include <gangway/store/detail/store_access.hpp>

namespace gangway::detail {

GANGWAY_INLINE void store_mirror::follow(std::string host, std::uint16_t port) {
  stop();
  stop_ = {};
  thread_ = background_thread([this, host = std::move(host), port, stop = stop_.get_token()] {
    while (!stop.stop_requested()) {
      try {
        receive_changes(host, port, stop);
      } catch (const error&) {  // The driver goes on without this mirror, and its floor shows whether that matters.
        sleep_until(retry_interval, stop);
      }
    }
  });
}

GANGWAY_INLINE void store_mirror::stop() {
  stop_.request_stop();
  if (thread_.joinable()) thread_.join();
}

GANGWAY_INLINE store_version store_mirror::version() const {
  const std::lock_guard lock{mutex_};
  return copy_.version;
}

GANGWAY_INLINE store_copy store_mirror::take() {
  stop();
  const std::lock_guard lock{mutex_};
  return std::exchange(copy_, {});
}

GANGWAY_INLINE void store_mirror::put(store_copy copy) {
  stop();
  const std::lock_guard lock{mutex_};
  copy_ = std::move(copy);
}

GANGWAY_INLINE void store_mirror::receive_changes(const std::string& host, std::uint16_t port,
                                                  const std::stop_token& stop) {
  store::tcp driver = store_access::connect(host, port, key_, [&] { return stop.stop_requested(); });
  std::optional<store_table> unfinished;
  while (!stop.stop_requested()) {
    const store_changes batch = store_access::next_changes(driver, version());
    if (batch.starts_over) unfinished.emplace();
    store_table& table = unfinished ? *unfinished : copy_.table;
    try {
      for (const auto& [key, value] : batch.changes) value ? table.set(key, *value) : void(table.erase(key));
    } catch (const error&) {  // Such as a full disk. With only some of the changes, the copy is no version at all.
      const std::lock_guard lock{mutex_};
      if (!unfinished) copy_ = {};
      throw;
    }
    if (!batch.complete) continue;
    if (unfinished) copy_.table = *std::exchange(unfinished, std::nullopt);
    const std::lock_guard lock{mutex_};
    copy_.version = *batch.complete;
  }
}

}  // namespace gangway::detail
