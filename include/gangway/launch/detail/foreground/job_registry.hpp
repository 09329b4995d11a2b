#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <sys/stat.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/memory_file.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/launch/detail/agent/subreaper.hpp>

/// How a user finds their own running jobs. The driver's process holds its address and secret in a file in memory,
/// which the kernel shows to that user alone and which goes when the process does.
namespace gangway::detail::job_registry {

memory_file light(const std::string& address, const secret& key);

struct running_job {
  pid_t pid;
  std::string address;
  secret key;
};

/// The jobs that one process drives.
std::vector<running_job> find_in(pid_t pid);

std::vector<running_job> find_all();

}  // namespace gangway::detail::job_registry

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/foreground/job_registry.ipp>
#endif
