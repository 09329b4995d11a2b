#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>

namespace gangway::detail {

GANGWAY_INLINE temp_file::temp_file(const std::filesystem::path& folder, std::string_view advice)
    : name_{fmt::format("a temporary file in {}{}", folder.string(), advice)} {
  std::string path = folder / "gangway-XXXXXX";
  file_ = descriptor{::mkostemp(path.data(), O_CLOEXEC)};
  if (!file_) fail_system("cannot create {}", name_);
  ::unlink(path.c_str());
}

GANGWAY_INLINE void temp_file::append(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) fail_system("cannot write {}", name_);
  size_ += bytes.size();
}

GANGWAY_INLINE void temp_file::copy_to(atomic_file& output) const {
  ::lseek(file_.get(), 0, SEEK_SET);
  for_each_block(file_, name_, [&](std::string_view block) { output.write(block); });
}

GANGWAY_INLINE std::filesystem::path temp_file::temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

}  // namespace gangway::detail
