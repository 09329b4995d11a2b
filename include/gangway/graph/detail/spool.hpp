#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/descriptor.hpp>
#include <gangway/core/detail/output_file.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// A temporary file with no name, in which an elastic job's output gathers. The driver holds it, so it outlives any
/// worker. Each byte has a fixed place, so work that is done twice, even by an evicted worker, writes the same again.
class spool {
 public:
  spool() {
    const char* chosen = std::getenv("TMPDIR");
    const std::filesystem::path folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
    std::string name = folder / "gangway-XXXXXX";
    file_ = descriptor{::mkostemp(name.data(), O_CLOEXEC)};
    if (!file_) fail_system("cannot make a temporary file in {} (TMPDIR chooses the folder)", folder.string());
    ::unlink(name.c_str());
  }

  /// For any process of this user on this host, while this object lives.
  std::string path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get()); }

  static void write(const std::string& path, std::uint64_t offset, std::string_view bytes) {
    const descriptor file{::open(path.c_str(), O_WRONLY | O_CLOEXEC)};
    if (!file || ::lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0 || !write_all(file, bytes)) {
      fail_system("cannot keep the answers in a temporary file (TMPDIR chooses the folder)");
    }
  }

  /// Call it once.
  void copy_to(output_file& output) const {
    for_each_block(file_, "the temporary file", [&](std::string_view block) { output.write(block); });
  }

 private:
  descriptor file_;
};

}  // namespace gangway::detail
