// Carries a lookup's answers from the workers to the driver. They are keyed by item, so an item that is processed
// twice, even by an evicted worker, is written once.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/worker.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// The driver's side, for a `store_thread`. Appends the items to `answers` in order, and acknowledges each.
void collect_answers(store::tcp& store, temp_file& answers);

/// Collective. Returns once the driver has acknowledged this round's answers, after which the round may be committed.
void send_answers(worker& self, process_group& group, std::optional<std::size_t> item, std::string_view lines);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/result_collector.ipp>
#endif
