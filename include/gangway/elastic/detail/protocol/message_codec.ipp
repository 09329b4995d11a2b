#pragma once

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/elastic/detail/protocol/field_lists.hpp>
#include <gangway/elastic/detail/protocol/message_codec.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::string encode(const message& what) { return serialize(what); }

GANGWAY_INLINE message decode(std::string_view bytes) { return deserialize<message>(bytes); }

}  // namespace gangway::detail::control
