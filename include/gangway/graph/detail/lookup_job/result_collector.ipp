#pragma once

#include <string>
#include <utility>

#include <gangway/graph/detail/lookup_job/result_collector.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

GANGWAY_INLINE answer_collector::answer_collector(const job_endpoints& driver)
    : prefix_{bulk_prefix(driver, "answers")} {
  store::tcp store = connect_to_job_store(driver);
  if (!driver.is_successor) store.set("answer-keys", prefix_);
  // Not left to the thread: the job may have finished already, and then the store closes at once.
  std::uint64_t item = 0;
  for (; store.get(numbered_key("ack", item), duration::zero()); ++item) {
    answers_.append(get_from_workers(store, numbered_key(prefix_, item)));
  }
  thread_.emplace(std::move(store),
                  [this, item, erases = !driver.may_be_replaced](store::tcp& own) { collect(own, item, erases); });
}

GANGWAY_INLINE void answer_collector::collect(store::tcp& store, std::uint64_t first, bool erases) {
  std::string write_error;  // The acknowledgement's value, so empty on success.
  for (std::uint64_t item = first;; ++item) {
    const std::string lines = get_from_workers(store, numbered_key(prefix_, item));
    try {
      if (write_error.empty()) answers_.append(lines);
    } catch (const error& failure) {
      write_error = failure.what();
    }
    store.set(numbered_key("ack", item), write_error);
    if (erases) store.erase(numbered_key(prefix_, item));
  }
}

GANGWAY_INLINE std::string find_answer_keys(worker& self) {
  return as_worker_failure([&] { return get_from_driver(self.store(), "answer-keys"); });
}

GANGWAY_INLINE void send_answers(worker& self, process_group& group, std::string_view keys,
                                 std::optional<std::size_t> item, std::string_view lines) {
  if (item) as_worker_failure([&] { self.store().set(numbered_key(keys, *item), lines); });
  // The driver acknowledges items in order. Without this barrier we could block behind the item of a failed member.
  group.barrier();
  const std::string write_error =
      item ? as_worker_failure([&] { return get_from_driver(self.store(), numbered_key("ack", *item)); }) : "";
  run_collectively(group, [&] {
    if (!write_error.empty()) throw error{errc::system, write_error};
  });
}

}  // namespace gangway::detail
