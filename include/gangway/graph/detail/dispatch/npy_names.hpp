// The names in the npy format, for its writer and its reader. Users store it, so they change only with the version.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace gangway::detail::npy_names {

inline constexpr std::string_view format = "gangway-npy";
inline constexpr int version = 1;

inline std::filesystem::path nodes(std::size_t type) { return fmt::format("nodes-{}", type); }
inline std::filesystem::path edges(std::size_t type) { return fmt::format("edges-{}", type); }

// In the folder of a type.
inline constexpr std::string_view ids = "ids.npy";
inline constexpr std::string_view halo = "halo.npy";
inline constexpr std::string_view indptr = "indptr.npy";
inline constexpr std::string_view indices = "indices.npy";
inline constexpr std::string_view edge_rows = "edge_rows.npy";
inline std::filesystem::path feature(const std::string& name) { return fmt::format("features/{}.npy", name); }

}  // namespace gangway::detail::npy_names
