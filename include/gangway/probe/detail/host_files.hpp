#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/inventory.hpp>

// Reading sysfs, procfs and /dev, where whatever is missing or forbidden is simply not ours to use.
namespace gangway::detail::probing {

using path = std::filesystem::path;

/// Trimmed; empty if the file cannot be read.
std::string attribute(const path& file);

/// A number such as 0x1ae0; 0 if there is none.
unsigned hex_attribute(const path& file);

/// The word after `key`, in lines of the form "key word".
std::string_view field(std::string_view text, std::string_view key);

bool is_there(const path& file);

std::set<std::string> names_in(const path& folder);

/// The entries called `prefix` and a number, by that number.
std::map<unsigned, path> numbered_in(const path& folder, std::string_view prefix);

path pci_folder(const path& root, unsigned domain, unsigned bus, unsigned slot);

/// Adds where a device sits, from its PCI folder.
device located(device found, const path& pci);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/host_files.ipp>
#endif
