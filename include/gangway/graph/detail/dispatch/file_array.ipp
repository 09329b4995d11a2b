#pragma once

#include <array>
#include <bit>
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/dispatch/file_array.hpp>
#include <gangway/graph/detail/io/folder_commit.hpp>

namespace gangway::detail {

static_assert(std::endian::native == std::endian::little, "the files are written from memory as it is");

/// Below this size, hints to the file system cost more than they save.
inline constexpr std::size_t large_write = 256 << 10;

inline void check_write(bool succeeded, const std::filesystem::path& file) {
  if (!succeeded) fail_to_write(file);
}

inline void write_at(const descriptor& open, const std::filesystem::path& file, std::uint64_t offset,
                     std::string_view bytes) {
  check_write(::lseek(open.get(), static_cast<off_t>(offset), SEEK_SET) >= 0 && write_all(open.get(), bytes), file);
}

/// NFS reports a failed write only here.
inline void close_written(descriptor open, const std::filesystem::path& file) {
  check_write(::close(open.release()) == 0 || errno == EINTR, file);
}

GANGWAY_INLINE void file_array::write(std::int64_t first_row, std::string_view bytes) const {
  if (bytes.empty()) return;
  // Write-only, and within the file's size: an NFS client then sends just these bytes, and not the rest of their pages.
  descriptor open{::open(file.c_str(), O_WRONLY | O_CLOEXEC)};
  check_write(static_cast<bool>(open), file);
  const std::uint64_t start = offset + first_row * row_bytes;
  write_at(open, file, start, bytes);
  if (is_output && bytes.size() >= large_write) {
    ::sync_file_range(open.get(), static_cast<off_t>(start), std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
  }
  close_written(std::move(open), file);
}

GANGWAY_INLINE file_layout& file_layout::put(std::string_view bytes) {
  if (fixed_.empty() || fixed_.back().first + fixed_.back().second.size() != size_) fixed_.emplace_back(size_, "");
  fixed_.back().second += bytes;
  size_ += bytes.size();
  return *this;
}

GANGWAY_INLINE file_layout& file_layout::put_words(std::initializer_list<std::uint64_t> words) {
  return put({reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(std::uint64_t)});
}

GANGWAY_INLINE file_array file_layout::reserve(std::int64_t rows, std::size_t row_bytes) {
  return {file_, std::exchange(size_, size_ + rows * row_bytes), row_bytes, is_output_};
}

GANGWAY_INLINE void file_layout::create() const {
  make_folder(file_.parent_path());
  descriptor open{::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)};
  check_write(open && ::ftruncate(open.get(), static_cast<off_t>(size_)) == 0, file_);
  // Where it is supported, this finds a full disk before the work is done, and keeps the file in one piece.
  if (is_output_ && size_ >= large_write && ::fallocate(open.get(), 0, 0, static_cast<off_t>(size_)) != 0) {
    check_write(errno != ENOSPC && errno != EDQUOT, file_);
  }
  for (const auto& [offset, bytes] : fixed_) write_at(open, file_, offset, bytes);
  close_written(std::move(open), file_);
}

GANGWAY_INLINE void integer_reader::read_bytes(std::int64_t first_row, std::span<char> bytes) const {
  if (file_.read(offset_ + first_row * width_, bytes).size() == bytes.size()) return;
  fail(errc::bad_input, "{} is too short: something else has changed it", file_.name());
}

GANGWAY_INLINE void integer_reader::read(std::int64_t first_row, std::span<std::uint64_t> values) const {
  if (width_ == 8) return read_bytes(first_row, {reinterpret_cast<char*>(values.data()), values.size_bytes()});
  std::array<std::uint32_t, 8192> narrow;
  for (std::size_t done = 0; done < values.size(); done += narrow.size()) {
    const std::size_t count = std::min(narrow.size(), values.size() - done);
    read_bytes(first_row + static_cast<std::int64_t>(done), {reinterpret_cast<char*>(narrow.data()), count * width_});
    std::copy_n(narrow.data(), count, values.data() + done);
  }
}

GANGWAY_INLINE std::int64_t integer_reader::lower_bound(std::int64_t rows, std::uint64_t value) const {
  std::int64_t low = 0;
  while (low < rows) {
    const std::int64_t middle = low + (rows - low) / 2;
    std::uint64_t found = 0;
    read(middle, {&found, 1});
    if (found < value) {
      low = middle + 1;
    } else {
      rows = middle;
    }
  }
  return low;
}

}  // namespace gangway::detail
