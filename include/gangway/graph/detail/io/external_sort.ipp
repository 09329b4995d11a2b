#pragma once

#include <gangway/graph/detail/io/external_sort.hpp>

namespace gangway::detail {

GANGWAY_INLINE external_sort::external_sort(const std::filesystem::path& folder, std::size_t memory_bytes)
    : file_{folder}, max_records_{std::max<std::size_t>(4, memory_bytes / sizeof(record))} {
  pending_.reserve(max_records_);
}

GANGWAY_INLINE void external_sort::write_pending() {
  file_.append({reinterpret_cast<const char*>(pending_.data()), pending_.size() * sizeof(record)});
  pending_.clear();
}

GANGWAY_INLINE void external_sort::write_run() {
  std::ranges::sort(pending_, {}, &record::key);
  const std::uint64_t begin = file_.size();
  write_pending();
  runs_.push_back({begin, file_.size()});
}

}  // namespace gangway::detail
