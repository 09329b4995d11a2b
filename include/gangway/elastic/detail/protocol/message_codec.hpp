// Serializes control messages. The codec is instantiated for them only once, in the .ipp file.
#pragma once

#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

std::string encode(const message& what);

/// Throws `errc::protocol` unless the bytes are exactly one message.
message decode(std::string_view bytes);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/protocol/message_codec.ipp>
#endif
