#pragma once

namespace support {

enum class nvml_scene {
  healthy,
  mig,  ///< The second GPU has two instances, and the third is in MIG mode without any.
  second_lost,
  no_driver,
  hung,  ///< Initialisation waits until a descriptor can be read.
};

}  // namespace support
