// Bulk data between a graph job's driver and its workers. It goes through the job's store, which every host can reach
// and which lives as long as the driver, or passes to its successor.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// A thread in the driver's process that runs `work` on its own connection to the store.
class store_thread {
 public:
  store_thread(store::tcp connection, std::function<void(store::tcp&)> work);
  store_thread(const store_thread&) = delete;
  store_thread& operator=(const store_thread&) = delete;

  /// The thread ends when the store closes, so destroy this only after the job has ended.
  ~store_thread() { thread_.join(); }

 private:
  std::thread thread_;
};

/// For the driver's process.
store::tcp connect_to_job_store(const job_endpoints& driver);

/// The prefix of keys that hold much data. If the driver can be replaced, every host keeps them until the job ends, so
/// they go in a file.
std::string bulk_prefix(const job_endpoints& driver, std::string_view name);

std::string numbered_key(std::string_view prefix, std::uint64_t number);

/// In a worker. Throws `errc::timed_out` if the driver does not set the key within a few minutes.
std::string get_from_driver(store::tcp& store, const std::string& key);

/// In a `store_thread`. Waits until a worker sets the key, and throws when the job ends.
std::string get_from_workers(store::tcp& store, const std::string& key);

/// Runs `work`, and rethrows an `error` as another type. The job would treat an `error` as bad input and end, whereas
/// any other exception fails only this worker.
template <class Work>
std::invoke_result_t<Work> as_worker_failure(Work work) {
  try {
    return work();
  } catch (const error& failure) {
    throw std::runtime_error{failure.what()};
  }
}

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/job/store_thread.ipp>
#endif
