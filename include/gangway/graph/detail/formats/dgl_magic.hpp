// The numbers with which DGL starts a tensor file, and each array in any of its files.
#pragma once

#include <cstdint>

namespace gangway::detail {

inline constexpr std::uint64_t dgl_tensor_file_magic = 0xDD5A9FBE3FA2443F;
inline constexpr std::uint64_t dgl_array_magic = 0xDD5E40F096B4A13F;

}  // namespace gangway::detail
