#pragma once

namespace support {

/// Applies the fault, if any, that waits for this call on this descriptor. False means that it must fail with `errno`.
bool survives_call(const char* call, int file);

}  // namespace support
