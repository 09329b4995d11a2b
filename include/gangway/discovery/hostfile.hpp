#pragma once

#include <filesystem>
#include <optional>
#include <utility>

#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/discovery/detail/host_text.hpp>
#include <gangway/discovery/policy.hpp>

namespace gangway::discovery {

/// The hosts in a file, one a line, in Horovod's or Open MPI's form. The file is read at each poll, so editing it
/// resizes the job. A pipe, such as the shell's `<(...)`, is read once, within a minute, and so is `-`, the standard
/// input.
class hostfile {
 public:
  /// A host without a number has `default_slots`, or else a slot for each line that names it.
  explicit hostfile(std::filesystem::path file, std::optional<int> default_slots = std::nullopt)
      : file_{std::move(file)}, default_slots_{detail::checked_default_slots(default_slots)} {
    std::error_code reported_by_discover;
    if (file_ == "-" || is_other(file_, reported_by_discover)) from_pipe_ = read(std::chrono::minutes{1});
  }

  host_list discover(deadline until) const { return from_pipe_ ? *from_pipe_ : read(until); }

 private:
  host_list read(deadline until) const {
    return detail::parse_host_lines(detail::read_file(file_, detail::most_host_text_bytes, until),
                                    detail::input_name(file_), default_slots_, detail::repeated_host::adds_a_slot);
  }

  std::filesystem::path file_;
  std::optional<int> default_slots_;
  std::optional<host_list> from_pipe_;
};

}  // namespace gangway::discovery
