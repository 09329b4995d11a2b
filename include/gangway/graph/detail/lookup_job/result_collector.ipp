#pragma once

#include <gangway/graph/detail/lookup_job/result_collector.hpp>

namespace gangway::detail {

GANGWAY_INLINE void collect_answers(store::tcp& store, temp_file& answers) {
  std::string problem;
  for (std::uint64_t item = 0;; ++item) {
    const std::string lines = store_thread::await(store, store_thread::key_of("answers", item));
    try {
      if (problem.empty()) answers.append(lines);
    } catch (const error& failure) {
      problem = failure.what();
    }
    store.set(store_thread::key_of("kept", item), problem);
    store.erase(store_thread::key_of("answers", item));
  }
}

GANGWAY_INLINE void send_answers(const job_store& store, process_group& group, std::optional<std::size_t> item,
                                 std::string_view lines) {
  using courier = store_thread;
  if (item) courier::on_its_own([&] { store().set(courier::key_of("answers", *item), lines); });
  // The driver takes the items in order. Waiting any earlier, we might wait for that of a member that is lost.
  group.barrier();
  const std::string problem =
      item ? courier::on_its_own([&] { return courier::fetch(store(), courier::key_of("kept", *item)); }) : "";
  run_collectively(group, [&] {
    if (!problem.empty()) throw error{errc::system, problem};
  });
}

}  // namespace gangway::detail
