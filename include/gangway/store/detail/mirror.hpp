#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/store/detail/replication.hpp>

namespace gangway::detail {

/// A host's copy of the job's store, which a thread keeps in step with the driver's. Only `version` is thread-safe.
class store_mirror {
 public:
  explicit store_mirror(secret key) : key_{std::move(key)} {}
  store_mirror(const store_mirror&) = delete;
  store_mirror& operator=(const store_mirror&) = delete;
  ~store_mirror() { stop(); }

  /// Follows that store until `stop`, and connects again after any failure.
  void follow(std::string host, std::uint16_t port);
  void stop();

  store_version version() const;

  /// Lends the copy to this host's driver, and takes it back. Both stop the thread.
  store_copy take();
  void put(store_copy copy);

 private:
  static constexpr duration retry_interval = std::chrono::milliseconds{500};

  void receive_changes(const std::string& host, std::uint16_t port, const std::stop_token& stop);

  const secret key_;
  mutable std::mutex mutex_;  ///< Guards the version. While the thread runs, only it may use the table.
  store_copy copy_;
  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/mirror.ipp>
#endif
