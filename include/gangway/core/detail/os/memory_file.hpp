#pragma once

#include <string>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// A file that only this user's processes on this host can open, and that nothing can leave behind.
class memory_file {
 public:
  memory_file(const char* name, std::string_view content)
      : file_{descriptor::checked(::memfd_create(name, MFD_CLOEXEC), "cannot make a file in memory")} {
    if (!write_all(file_.get(), content)) fail_system("cannot fill {}", name);
  }

  const descriptor& get() const { return file_; }
  std::string path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get()); }

 private:
  descriptor file_;
};

}  // namespace gangway::detail
