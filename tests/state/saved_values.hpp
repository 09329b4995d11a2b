#pragma once

#include <cstdint>
#include <string>

#include <gangway/core/detail/random.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>
#include <gangway/elastic/state_codec.hpp>

namespace saved_values {

template <class T>
gangway::detail::saved_state saved(const T& value, std::uint32_t version = 0) {
  gangway::detail::saved_state result;
  save_value(result, version, [&](gangway::state_writer& out) { out(value); });
  return result;
}

template <class T>
void load(const gangway::detail::saved_state& from, T& value) {
  load_value(from, [&](gangway::state_reader& in) { in(value); });
}

inline std::string hex_of(const gangway::detail::saved_state& value) {
  return gangway::detail::to_hex({reinterpret_cast<const unsigned char*>(value.bytes.data()), value.bytes.size()});
}

}  // namespace saved_values
