// Carries a lookup's answers from the workers to the driver. They are keyed by item, so an item that is processed
// twice, even by an evicted worker, is written once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/detail/job/store_thread.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// The driver's side. Its thread appends the items to a file in order, and acknowledges each. If the driver can be
/// replaced they also stay in the store, from which a successor makes its own file.
class answer_collector {
 public:
  explicit answer_collector(const job_endpoints& driver);

  /// Call it once the job has ended.
  const temp_file& answers() const { return answers_; }

 private:
  void collect(store::tcp& store, std::uint64_t first, bool erases);

  const std::string prefix_;
  temp_file answers_;
  std::optional<store_thread> thread_;  ///< Declared last, so that it is joined before the file is closed.
};

/// In a worker: the prefix of the keys to which it sends answers.
std::string find_answer_keys(worker& self);

/// Collective. Returns once the driver has acknowledged this round's answers, after which the round may be committed.
void send_answers(worker& self, process_group& group, std::string_view keys, std::optional<std::size_t> item,
                  std::string_view lines);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/result_collector.ipp>
#endif
