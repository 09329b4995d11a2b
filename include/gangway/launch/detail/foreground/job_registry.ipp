#pragma once

#include <gangway/launch/detail/foreground/job_registry.hpp>

namespace gangway::detail::job_registry {

GANGWAY_INLINE memory_file light(const std::string& address, const secret& key) {
  return {"gangway-job", address + '\n' + key.reveal()};
}

GANGWAY_INLINE std::vector<running_job> find_in(pid_t pid) {
  namespace fs = std::filesystem;
  const fs::path folder = fmt::format("/proc/{}/fd", pid);
  // Root can read everybody's.
  if (struct stat owner{}; ::stat(folder.c_str(), &owner) != 0 || owner.st_uid != ::geteuid()) return {};
  std::vector<running_job> found;
  std::error_code gone;
  for (fs::directory_iterator entry{folder, gone}; entry != end(entry); entry.increment(gone)) {
    if (fs::read_symlink(entry->path(), gone) != "/memfd:gangway-job (deleted)") continue;
    std::ifstream file{entry->path()};
    std::string address, key;
    if (std::getline(file, address) && std::getline(file, key)) found.push_back({pid, address, secret{key}});
  }
  return found;
}

GANGWAY_INLINE std::vector<running_job> find_all() {
  std::vector<running_job> found;
  for (const pid_t pid : all_processes()) std::ranges::move(find_in(pid), std::back_inserter(found));
  return found;
}

}  // namespace gangway::detail::job_registry
