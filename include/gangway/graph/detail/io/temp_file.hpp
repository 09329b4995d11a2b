#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// A temporary file with no name, which nothing can leave behind.
class temp_file {
 public:
  temp_file() : temp_file{temporary_folder(), " (TMPDIR chooses the folder)"} {}

  /// `advice` follows the folder's name in messages.
  explicit temp_file(const std::filesystem::path& folder, std::string_view advice = "")
      : name_{fmt::format("a temporary file in {}{}", folder.string(), advice)} {
    std::string path = folder / "gangway-XXXXXX";
    file_ = descriptor{::mkostemp(path.data(), O_CLOEXEC)};
    if (!file_) fail_system("cannot make {}", name_);
    ::unlink(path.c_str());
  }

  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes) {
    if (!write_all(file_.get(), bytes)) fail_system("cannot write {}", name_);
    size_ += bytes.size();
  }

  /// What has been appended so far. It outlives the spool.
  input_file open() const { return open(name_); }
  input_file open(std::string name) const { return {fmt::format("/proc/self/fd/{}", file_.get()), std::move(name)}; }

  void copy_to(atomic_file& output) const {
    ::lseek(file_.get(), 0, SEEK_SET);
    for_each_block(file_, name_, [&](std::string_view block) { output.write(block); });
  }

 private:
  static std::filesystem::path temporary_folder() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  }

  std::string name_;
  descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace gangway::detail
