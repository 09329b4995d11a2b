// Reads sysfs, procfs and /dev. A missing or unreadable file is no error: it means that the device is not available.
#pragma once

#include <charconv>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway::detail::probing {

using path = std::filesystem::path;

/// The file's content, trimmed. Empty if it cannot be read.
std::string read_attribute(const path& file);

/// Reads a number such as 0x1ae0. Returns 0 if the file holds none.
unsigned read_hex_attribute(const path& file);

/// The word after `key`, in lines of the form "key word".
std::string_view field(std::string_view text, std::string_view key);

bool file_exists(const path& file);

/// Whether a GPU's runtime could open its DRM render node, such as "renderD128". A container or a batch system may have
/// left the node out or denied it, which is normal. Missing file permissions add to `warnings`.
bool can_open_render_node(const path& root, const std::string& name, std::vector<std::string>& warnings);

std::set<std::string> list_folder(const path& folder);

/// The entries whose name is `prefix` followed by a number, keyed by that number.
std::map<unsigned, path> numbered_entries(const path& folder, std::string_view prefix);

path pci_folder(const path& root, unsigned domain, unsigned bus, unsigned slot);

/// Fills in a device's NUMA node and nearby CPUs from its PCI folder in sysfs.
device with_numa_info(device found, const path& pci);

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/sysfs.ipp>
#endif
