#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/unpack.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool is_packed(const input_file& file) {
  using namespace std::string_view_literals;
  std::array<char, 264> buffer;
  const auto head = file.read(0, buffer);
  const auto has = [&](std::size_t at, std::string_view magic) {
    return head.substr(std::min(at, head.size())).starts_with(magic);
  };
  const bool bzip2 = has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17rE8P"));
  const bool zstd = has(0, "\x28\xB5\x2F\xFD") || has(1, "\x2A\x4D\x18");
  const bool tar = has(257, "ustar") && has(99, "\0"sv);
  return has(0, "\x1F\x8B") || has(0, "\xFD\x37zXZ") || has(0, "PK\3\4") || bzip2 || zstd || tar;
}

GANGWAY_INLINE bool is_hidden_file(const std::filesystem::path& relative) {
  return std::ranges::any_of(relative, [](const std::filesystem::path& name) {
    return name != "." && name != ".." && (name.native().starts_with('.') || name.native().starts_with('_'));
  });
}

inline void unpack_layers(input_file file, const std::filesystem::path& scratch, const file_visitor& visit, int left) {
  if (!is_packed(file)) return visit(std::move(file));
  if (unpack_one_layer == nullptr) {
    fail(errc::unsupported,
         "{} is compressed, and this program was built without libarchive. Install libarchive-dev and build Gangway "
         "again; in a program of your own, also include <gangway/graph/archive.hpp> and link gangway::archive",
         file.name());
  }
  if (left == 0) fail(errc::bad_input, "{} is over the limit of 4 layers of compression and archives", file.name());
  unpack_one_layer(file, scratch, [&](input_file inner) { unpack_layers(std::move(inner), scratch, visit, left - 1); });
}

GANGWAY_INLINE void for_each_unpacked(input_file file, const std::filesystem::path& scratch,
                                      const file_visitor& visit) {
  unpack_layers(std::move(file), scratch, visit, 4);
}

GANGWAY_INLINE input_file unpacked(input_file file) {
  if (!is_packed(file)) return file;
  const std::string name = file.name();
  std::optional<input_file> only;
  for_each_unpacked(std::move(file), {}, [&](input_file inner) {
    if (only) fail(errc::bad_input, "{} should hold one file, but has {} and {}", name, only->name(), inner.name());
    only.emplace(std::move(inner));
  });
  if (!only) fail(errc::bad_input, "{} holds no file", name);
  return std::move(*only);
}

}  // namespace gangway::detail
