#pragma once

#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/dgl_id_file.hpp>
#include <gangway/graph/detail/formats/dgl_magic.hpp>

namespace gangway::detail {

GANGWAY_INLINE dgl_id_file::dgl_id_file(const std::filesystem::path& path) : file_{path} {
  constexpr std::uint64_t longest_key = 1 << 16;
  if (take_number() != dgl_tensor_file_magic) reject("it does not start as one");
  take_number();  // The count stands twice.
  for (std::uint64_t left = take_number(); left > 0; --left) {
    const std::uint64_t length = take_number();
    if (length > longest_key) reject(fmt::format("a name has {} bytes", length));
    std::string key(length, '\0');
    take(key);
    tensors_[key] = take_tensor();
  }
}

GANGWAY_INLINE dgl_id_file::tensor dgl_id_file::take_tensor() {
  if (take_number() != dgl_array_magic) reject("an array does not start as one");
  next_ += 16;  // A reserved word, and the device.
  const std::uint64_t dimensions = take_number(4);
  const std::uint64_t kind = take_number(1);
  const std::uint64_t bits = take_number(1);
  const std::uint64_t lanes = take_number(2);
  if (dimensions != 1 || kind != 0 || lanes != 1 || (bits != 32 && bits != 64)) {
    reject("an array is not a list of int32 or int64");
  }
  const std::uint64_t count = take_number();
  const std::uint64_t bytes = take_number();
  if (bytes > file_.size() - next_) reject("it ends early");
  if (count > bytes || count * bits / 8 != bytes) reject(fmt::format("an array of {} IDs has {} bytes", count, bytes));
  return {std::exchange(next_, next_ + bytes), count, bits / 8};
}

GANGWAY_INLINE void dgl_id_file::read(const std::string& key, std::span<std::int64_t> ids) const {
  const auto found = tensors_.find(key);
  const std::uint64_t count = found == tensors_.end() ? 0 : found->second.count;
  if (count != ids.size()) {
    fail(errc::bad_input, "{} has {} IDs of {}, but the config needs {}", name(), count, excerpt(key), ids.size());
  }
  if (count == 0) return;
  const auto fill = [&]<class T>(std::span<T> values) {
    const std::span bytes{reinterpret_cast<char*>(values.data()), values.size_bytes()};
    if (file_.read(found->second.offset, bytes).size() != bytes.size()) reject("it ends early");
  };
  if (found->second.width == sizeof(std::int64_t)) return fill(ids);
  std::vector<std::int32_t> narrow(count);
  fill(std::span{narrow});
  std::ranges::copy(narrow, ids.begin());
}

GANGWAY_INLINE void dgl_id_file::take(std::span<char> bytes) {
  if (next_ > file_.size() || file_.read(next_, bytes).size() != bytes.size()) reject("it ends early");
  next_ += bytes.size();
}

GANGWAY_INLINE std::uint64_t dgl_id_file::take_number(std::size_t width) {
  std::uint64_t number = 0;
  take({reinterpret_cast<char*>(&number), width});
  return number;
}

GANGWAY_INLINE void dgl_id_file::reject(std::string_view why) const {
  fail(errc::bad_input, "{} is not one of DGL's tensor files of IDs: {}", name(), why);
}

}  // namespace gangway::detail
