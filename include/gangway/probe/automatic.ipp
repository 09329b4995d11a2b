#pragma once

#include <gangway/probe/automatic.hpp>

namespace gangway::probe {

GANGWAY_INLINE inventory automatic::detect(const probe_context& context) {
  return all<nvidia, amd, intel_gpu, neuron, tpu, gaudi, ascend>{}.detect(context);
}

}  // namespace gangway::probe
