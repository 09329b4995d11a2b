#pragma once

namespace support {

enum class nvml_scenario {
  healthy,
  mig,  ///< The second GPU has two instances, and the third is in MIG mode without any.
  second_lost,
  no_driver,
  hung,  ///< Initialization blocks until a file descriptor becomes readable.
};

}  // namespace support
