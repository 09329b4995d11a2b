#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/libarchive.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>
#include <gangway/graph/detail/io/unpack.hpp>

namespace gangway::detail {

/// One layer of a packed file: either its compression, or the archive that it is.
class archive_reader {
 public:
  /// `file` must outlive it.
  explicit archive_reader(const input_file& file) : file_{file} {
    open({library_.read_support_filter_gzip, library_.read_support_filter_bzip2, library_.read_support_filter_xz,
          library_.read_support_filter_zstd, library_.read_support_format_raw, library_.read_support_format_empty});
    filter_ = library_.filter_code(archive_.get(), 0);
    if (filter_ == ARCHIVE_FILTER_NONE) {
      open({library_.read_support_format_zip_seekable, library_.read_support_format_tar});
    }
  }

  void for_each_file(const std::filesystem::path& scratch, const file_visitor& visit) {
    const bool is_archive = filter_ == ARCHIVE_FILTER_NONE;
    ::archive_entry* entry = nullptr;
    for (int status = 0; (status = library_.read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;) {
      if (status < ARCHIVE_WARN) reject();
      if (!is_archive) return visit(copy_entry(scratch, file_.name()));
      // The name is null if the locale cannot spell it.
      const char* const given = library_.entry_pathname(entry);
      const std::string name = given != nullptr ? given : "?";
      if (library_.entry_filetype(entry) != AE_IFREG || is_hidden_file(name)) continue;
      visit(copy_entry(scratch, file_.name() + '/' + name));
    }
    if (!is_archive) visit(make_temp_file(scratch).open(file_.name()));
  }

 private:
  static constexpr std::size_t block_bytes = 256 << 10;

  static temp_file make_temp_file(const std::filesystem::path& scratch) {
    return scratch.empty() ? temp_file{} : temp_file{scratch};
  }

  [[noreturn]] void reject() const {
    const char* const cause = library_.error_string(archive_.get());
    fail(errc::bad_input, "{} cannot be unpacked: {}", file_.name(), trim(cause != nullptr ? cause : "it is damaged"));
  }

  void open(std::initializer_list<int (*)(::archive*)> kinds) {
    archive_.reset(library_.read_new());
    for (const auto enable : kinds) enable(archive_.get());
    if (library_.read_open_filename(archive_.get(), file_.path().c_str(), block_bytes) != ARCHIVE_OK) reject();
  }

  input_file copy_entry(const std::filesystem::path& scratch, const std::string& name) {
    temp_file copy = make_temp_file(scratch);
    std::vector<char> block(block_bytes);
    while (const auto count = library_.read_data(archive_.get(), block.data(), block.size())) {
      if (count < 0) reject();
      copy.append({block.data(), static_cast<std::size_t>(count)});
    }
    input_file content = copy.open(name);
    if (filter_ == ARCHIVE_FILTER_GZIP) check_gzip_trailer(content, block);
    return content;
  }

  /// libarchive ignores gzip's checksum, so a flipped bit would give other IDs. The trailer at the end of the file
  /// covers the last member, which is nearly always the only one.
  void check_gzip_trailer(const input_file& content, std::span<char> block) const {
    std::array<std::uint32_t, 2> trailer{};
    file_.read(file_.size() - sizeof trailer, {reinterpret_cast<char*>(trailer.data()), sizeof trailer});
    const auto [checksum, low_size] = trailer;
    // The size is stored modulo 2^32.
    const std::uint64_t first = static_cast<std::uint32_t>(content.size() - low_size);
    for (std::uint64_t begin = first; begin <= content.size(); begin += std::uint64_t{1} << 32) {
      unsigned long found = 0;
      for (std::uint64_t at = begin; at < content.size(); at += block.size()) {
        found = library_.crc32(found, block.data(), static_cast<unsigned>(content.read(at, block).size()));
      }
      if (found == checksum) return;
    }
    fail(errc::bad_input, "{} cannot be unpacked: its checksum does not match, so it is damaged", file_.name());
  }

  const archive_functions& library_ = libarchive();
  const input_file& file_;
  std::unique_ptr<::archive, int (*)(::archive*)> archive_{nullptr, library_.read_free};
  int filter_ = ARCHIVE_FILTER_NONE;
};

}  // namespace gangway::detail
