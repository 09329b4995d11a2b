#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/state/value_format.hpp>

namespace gangway {

class state_reader;
class state_writer;

namespace detail {

/// One value, serialized.
struct saved_state {
  std::uint32_t version = 0;  ///< `checkpoint_options::version` when it was saved.
  value_format format = value_format::current;
  std::uint64_t hash = 0;        ///< The same for equal values, whatever their padding and unordered containers' order.
  std::uint64_t hook_types = 0;  ///< The `type_trace` of saving it.
  bool has_unordered = false;    ///< The value holds an unordered container.
  std::vector<std::byte> bytes;
};

using save_function = std::function<void(state_writer&)>;
using load_function = std::function<void(state_reader&)>;

/// Overwrites `saved` with what `save` writes, and reuses its memory.
void save_value(saved_state& saved, std::uint32_t version, const save_function& save);

/// Throws unless `load` reads all of the bytes. Returns the `type_trace` of loading them.
std::uint64_t load_value(const saved_state& saved, const load_function& load);

void require_all_read(const state_reader& in);

}  // namespace detail
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/saved_state.ipp>
#endif
