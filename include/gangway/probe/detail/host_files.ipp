#pragma once

#include <gangway/probe/detail/host_files.hpp>

namespace gangway::detail::probing {

GANGWAY_INLINE std::string attribute(const path& file) {
  try {
    return std::string{trim(read_file(file, std::size_t{1} << 20))};
  } catch (const error& problem) {
    if (problem.code() != errc::bad_input) throw;
    return {};
  }
}

GANGWAY_INLINE unsigned hex_attribute(const path& file) {
  const std::string text = attribute(file);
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

GANGWAY_INLINE bool is_there(const path& file) {
  std::error_code unreadable;
  return std::filesystem::exists(file, unreadable);
}

GANGWAY_INLINE std::set<std::string> names_in(const path& folder) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator{folder, unreadable}) {
    names.insert(entry.path().filename());
  }
  return names;
}

GANGWAY_INLINE std::map<unsigned, path> numbered_in(const path& folder, std::string_view prefix) {
  std::map<unsigned, path> entries;
  for (const std::string_view name : names_in(folder)) {
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_integer<unsigned>(name.substr(prefix.size()))) entries[*number] = folder / name;
  }
  return entries;
}

GANGWAY_INLINE path pci_folder(const path& root, unsigned domain, unsigned bus, unsigned slot) {
  return root / fmt::format("sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0", domain, bus, slot);
}

GANGWAY_INLINE device located(device found, const path& pci) {
  found.numa_node = parse_integer<int>(attribute(pci / "numa_node")).value_or(-1);
  found.near_cpus = cpus_in(attribute(pci / "local_cpulist"));
  return found;
}

}  // namespace gangway::detail::probing
