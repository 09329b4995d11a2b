#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail {

/// libarchive, loaded on first use. It brings a dozen libraries, which linking would add to every worker's start-up.
class archive_functions {
  void* library_ = ::dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL);

  void* symbol(const char* name) const {
    void* const found = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
    if (found == nullptr) fail(errc::unsupported, "compressed files need libarchive 3.4 or later: {}", ::dlerror());
    return found;
  }

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name being declared
#define GANGWAY_FROM_ARCHIVE(name) \
  decltype(&::archive_##name) name = reinterpret_cast<decltype(&::archive_##name)>(symbol("archive_" #name))
  // NOLINTEND(bugprone-macro-parentheses)
  GANGWAY_FROM_ARCHIVE(entry_filetype);
  GANGWAY_FROM_ARCHIVE(entry_pathname);
  GANGWAY_FROM_ARCHIVE(error_string);
  GANGWAY_FROM_ARCHIVE(filter_code);
  GANGWAY_FROM_ARCHIVE(read_data);
  GANGWAY_FROM_ARCHIVE(read_free);
  GANGWAY_FROM_ARCHIVE(read_new);
  GANGWAY_FROM_ARCHIVE(read_next_header);
  GANGWAY_FROM_ARCHIVE(read_open_filename);
  GANGWAY_FROM_ARCHIVE(read_support_filter_bzip2);
  GANGWAY_FROM_ARCHIVE(read_support_filter_gzip);
  GANGWAY_FROM_ARCHIVE(read_support_filter_xz);
  GANGWAY_FROM_ARCHIVE(read_support_filter_zstd);
  GANGWAY_FROM_ARCHIVE(read_support_format_empty);
  GANGWAY_FROM_ARCHIVE(read_support_format_raw);
  GANGWAY_FROM_ARCHIVE(read_support_format_tar);
  GANGWAY_FROM_ARCHIVE(read_support_format_zip_seekable);
#undef GANGWAY_FROM_ARCHIVE

  /// From zlib, which libarchive links.
  using crc32_function = unsigned long(unsigned long, const char*, unsigned);
  crc32_function* crc32 = reinterpret_cast<crc32_function*>(symbol("crc32"));
};

inline const archive_functions& libarchive() {
  static const archive_functions loaded;
  return loaded;
}

}  // namespace gangway::detail
