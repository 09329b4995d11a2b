#pragma once

#include <string>

#include <gangway/graph/detail/job/store_thread.hpp>
#include <gangway/graph/detail/lookup_job/result_collector.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

GANGWAY_INLINE void collect_answers(store::tcp& store, temp_file& answers) {
  std::string write_error;  // The acknowledgement's value, so empty on success.
  for (std::uint64_t item = 0;; ++item) {
    const std::string lines = get_from_workers(store, numbered_key("answers", item));
    try {
      if (write_error.empty()) answers.append(lines);
    } catch (const error& failure) {
      write_error = failure.what();
    }
    store.set(numbered_key("ack", item), write_error);
    store.erase(numbered_key("answers", item));
  }
}

GANGWAY_INLINE void send_answers(worker& self, process_group& group, std::optional<std::size_t> item,
                                 std::string_view lines) {
  if (item) as_worker_failure([&] { self.store().set(numbered_key("answers", *item), lines); });
  // The driver acknowledges items in order. Without this barrier we could block behind the item of a failed member.
  group.barrier();
  const std::string write_error =
      item ? as_worker_failure([&] { return get_from_driver(self.store(), numbered_key("ack", *item)); }) : "";
  run_collectively(group, [&] {
    if (!write_error.empty()) throw error{errc::system, write_error};
  });
}

}  // namespace gangway::detail
