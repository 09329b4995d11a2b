#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/detail/lookup_job/store_thread.hpp>
#include <gangway/group/run_collectively.hpp>

// Carries a lookup's answers from the workers to the driver. They are keyed by item, so work that is done twice, even
// by an evicted worker, counts once.
namespace gangway::detail {

/// The driver's end, for a `store_thread` to run.
void collect_answers(store::tcp& store, temp_file& answers);

/// Collective. Returns once the driver has kept this round's answers, so that a commit can rely on that.
void send_answers(const job_store& store, process_group& group, std::optional<std::size_t> item,
                  std::string_view lines);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/result_collector.ipp>
#endif
