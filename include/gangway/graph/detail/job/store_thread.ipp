#pragma once

#include <chrono>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/descriptor_limit.hpp>
#include <gangway/graph/detail/job/store_thread.hpp>
#include <gangway/store/detail/table.hpp>

namespace gangway::detail {

inline constexpr std::chrono::minutes job_store_timeout{5};

GANGWAY_INLINE store_thread::store_thread(store::tcp connection, std::function<void(store::tcp&)> work)
    : thread_{background_thread([work = std::move(work), store = std::move(connection)]() mutable {
        try {
          work(store);
        } catch (const std::exception&) {  // Ignored: either the job has ended, or the workers will report a timeout.
        }
      })} {}

GANGWAY_INLINE store::tcp connect_to_job_store(const job_endpoints& driver) {
  // The server is in this process too, and could not yet report that it has no descriptor left to accept with.
  require_spare_descriptors(8);
  return {driver.store_host, driver.store_port, driver.secret, job_store_timeout, job_store_timeout};
}

GANGWAY_INLINE std::string bulk_prefix(const job_endpoints& driver, std::string_view name) {
  return fmt::format("{}{}", driver.may_be_replaced ? bulk_store_prefix : "", name);
}

GANGWAY_INLINE std::string numbered_key(std::string_view prefix, std::uint64_t number) {
  return fmt::format("{}/{}", prefix, number);
}

GANGWAY_INLINE std::string get_from_driver(store::tcp& store, const std::string& key) {
  if (auto value = store.get(key, job_store_timeout)) return *std::move(value);
  fail(errc::timed_out, "timed out: the driver has not set the store key {} within {} minutes", key,
       job_store_timeout.count());
}

GANGWAY_INLINE std::string get_from_workers(store::tcp& store, const std::string& key) {
  for (;;) {
    if (auto value = store.get(key, job_store_timeout)) return *std::move(value);
  }
}

}  // namespace gangway::detail
