#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>

// Expands Slurm's compressed lists. `scontrol` could, but it needs a slurm.conf and exits with 0 on a malformed list.
namespace gangway::detail {

/// Expands `a,gpu[01-03,7]` or `rack[1-2]n[1-4]-ib`, in order and with any repeats. The last bracket varies fastest.
std::vector<std::string> expand_hostlist(std::string_view text);

/// `2(x3),1` gives 2, 2, 2, 1. `source` names the text in errors.
std::vector<int> expand_task_counts(std::string_view text, std::string_view source);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/slurm_lists.ipp>
#endif
