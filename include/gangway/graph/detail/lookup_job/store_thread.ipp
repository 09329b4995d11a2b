#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/lookup_job/store_thread.hpp>

namespace gangway::detail {

GANGWAY_INLINE store_thread::store_thread(store::tcp connection, std::function<void(store::tcp&)> work)
    : thread_{background_thread([work = std::move(work), store = std::move(connection)]() mutable {
        try {
          work(store);
        } catch (const std::exception&) {  // Ignored: the job is over, or its workers say that they wait in vain.
        }
      })} {}

GANGWAY_INLINE std::string store_thread::fetch(store::tcp& store, const std::string& key) {
  if (auto value = store.get(key, patience)) return *std::move(value);
  fail(errc::timed_out, "the driver has not provided {} within {} minutes", key, patience.count());
}

GANGWAY_INLINE std::string store_thread::await(store::tcp& store, const std::string& key) {
  for (;;) {
    if (auto value = store.get(key, patience)) return *std::move(value);
  }
}

}  // namespace gangway::detail
