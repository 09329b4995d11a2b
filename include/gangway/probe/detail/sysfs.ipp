#pragma once

#include <cerrno>

#include <fcntl.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/probe/detail/sysfs.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE std::string read_attribute(const path& file) {
  try {
    return std::string{trim(read_file(file, std::size_t{1} << 20))};
  } catch (const error& failure) {
    if (failure.code() != errc::bad_input) throw;
    return {};
  }
}

GANGWAY_INLINE unsigned read_hex_attribute(const path& file) {
  const std::string text = read_attribute(file);
  unsigned value = 0;
  if (text.starts_with("0x")) std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
  return value;
}

GANGWAY_INLINE std::string_view field(std::string_view text, std::string_view key) {
  for (const auto line : words_of(text, "\r\n")) {
    if (const auto words = words_of(line); words.size() >= 2 && words[0] == key) return words[1];
  }
  return {};
}

GANGWAY_INLINE bool file_exists(const path& file) {
  std::error_code unreadable;
  return std::filesystem::exists(file, unreadable);
}

GANGWAY_INLINE bool can_open_render_node(const path& root, const std::string& name,
                                         std::vector<std::string>& warnings) {
  if (!file_exists(root / "dev")) return true;  // A copy of sysfs alone says nothing about access.
  const path node = root / "dev/dri" / name;
  const descriptor opened{::open(node.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)};
  if (opened) return true;
  if (errno == EACCES) {
    warnings.push_back(
        fmt::format("the GPU at {} is skipped: permission denied; join that file's group", node.string()));
  }
  return false;
}

GANGWAY_INLINE std::set<std::string> list_folder(const path& folder) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator{folder, unreadable}) {
    names.insert(entry.path().filename());
  }
  return names;
}

GANGWAY_INLINE std::map<unsigned, path> numbered_entries(const path& folder, std::string_view prefix) {
  std::map<unsigned, path> entries;
  for (const std::string_view name : list_folder(folder)) {
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_integer<unsigned>(name.substr(prefix.size()))) entries[*number] = folder / name;
  }
  return entries;
}

GANGWAY_INLINE path pci_folder(const path& root, unsigned domain, unsigned bus, unsigned slot) {
  return root / fmt::format("sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0", domain, bus, slot);
}

GANGWAY_INLINE device with_numa_info(device found, const path& pci) {
  found.numa_node = parse_integer<int>(read_attribute(pci / "numa_node")).value_or(-1);
  found.near_cpus = parse_cpu_list(read_attribute(pci / "local_cpulist"));
  return found;
}

}  // namespace gangway::detail::probing
