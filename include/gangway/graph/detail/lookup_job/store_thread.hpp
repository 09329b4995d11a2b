#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// Gives a worker the store of its job.
using job_store = std::function<store::tcp&()>;

/// A thread of the driver that deals with the workers through the job's store, which reaches every host and lives as
/// long as the driver. The static functions are for either end.
class store_thread {
 public:
  static constexpr std::chrono::minutes patience{5};

  store_thread(store::tcp connection, std::function<void(store::tcp&)> work);
  store_thread(const store_thread&) = delete;
  store_thread& operator=(const store_thread&) = delete;

  /// Only after the job, since it is the closing of the store that ends the thread.
  ~store_thread() { thread_.join(); }

  static std::string key_of(std::string_view kind, std::uint64_t number) { return fmt::format("{}/{}", kind, number); }

  static std::string fetch(store::tcp& store, const std::string& key);

  /// For as long as the job lasts.
  static std::string await(store::tcp& store, const std::string& key);

  /// What goes wrong here is one worker's failure, which the job gets over. An `error` would be taken for bad input.
  template <class Work>
  static std::invoke_result_t<Work> on_its_own(Work work) {
    try {
      return work();
    } catch (const error& failure) {
      throw std::runtime_error{failure.what()};
    }
  }

 private:
  std::thread thread_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/store_thread.ipp>
#endif
