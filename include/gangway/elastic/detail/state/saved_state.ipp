#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>
#include <gangway/elastic/state_codec.hpp>

namespace gangway::detail {

GANGWAY_INLINE void save_value(saved_state& saved, std::uint32_t version, const save_function& save) {
  state_writer out{saved.bytes};
  save(out);
  hashing_writer& stream = state_format::stream(out);
  saved.version = version;
  saved.format = value_format::current;
  saved.hash = hash_number(stream.size(), stream.take_hash());
  saved.hook_types = state_format::types_of(out);
  saved.has_unordered = stream.has_unordered();
}

GANGWAY_INLINE std::uint64_t load_value(const saved_state& saved, const load_function& load) {
  state_reader in{saved.bytes, saved.version};
  state_format::use_format(in, saved.format);
  load(in);
  require_all_read(in);
  return state_format::types_of(in);
}

GANGWAY_INLINE void require_all_read(const state_reader& in) {
  if (in.remaining() == 0) return;
  fail(errc::bad_input,
       "cannot deserialize state: load() left {} bytes unread; do save() and load() list the same fields?",
       in.remaining());
}

}  // namespace gangway::detail
