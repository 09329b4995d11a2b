#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/io/job_cursor.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>
#include <gangway/graph/detail/lookup_job/lookup_request.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/group/run_collectively.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/lookup/partition_book.hpp>

namespace gangway::detail {

/// Collective. Takes each member's answers to its item of one round, if it has one. The items go by rank.
using answer_sink = std::function<void(std::optional<std::size_t> item, std::string_view lines)>;

/// Has rank 0 `write` all the answers, in order.
answer_sink gathering_sink(process_group& group, std::function<void(std::string_view)> write);

/// Collective. Each round's answers go to `deliver` before its `commit`.
void continue_lookup(process_group& group, const assignment& parts, const lookup_request& request, job_cursor& place,
                     const answer_sink& deliver, const std::function<void()>& commit);

/// Collective. Answers a file of global node IDs. Every member reads a part of it, and rank 0 writes the output.
/// Bad input that any member meets is thrown on all, and leaves the group usable.
void look_up(process_group& group, const assignment& parts, const lookup_request& request);

/// Answers a file of shuffled IDs from the `nodes` or the `edges` of a partition book, in this process alone.
void look_up(const partition_map& book, const lookup_request& request);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/lookup_job.ipp>
#endif
