#pragma once

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/discovery/detail/rename_watch.hpp>
#include <gangway/discovery/hostfile.hpp>

namespace gangway::discovery {

GANGWAY_INLINE hostfile::hostfile(std::filesystem::path file, std::optional<int> default_slots)
    : file_{std::move(file)},
      default_slots_{detail::checked_default_slots(default_slots)},
      watch_{std::make_shared<detail::rename_watch>(file_)} {
  std::error_code reported_by_discover;
  if (file_ == "-" || is_other(file_, reported_by_discover)) from_pipe_ = read(std::chrono::minutes{1});
}

GANGWAY_INLINE host_list hostfile::discover(deadline until) const {
  if (from_pipe_) return *from_pipe_;
  watch_->begin_read();
  host_list hosts = read(until);
  watch_->end_read();
  return hosts;
}

GANGWAY_INLINE bool hostfile::may_be_incomplete() const { return !watch_->read_a_renamed_file(); }

GANGWAY_INLINE host_list hostfile::read(deadline until) const {
  return detail::parse_host_lines(detail::read_file(file_, detail::max_host_text_bytes, until),
                                  detail::input_name(file_), default_slots_, detail::repeated_host::adds_a_slot);
}

}  // namespace gangway::discovery
