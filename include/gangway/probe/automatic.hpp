#pragma once

#include <gangway/probe/all.hpp>
#include <gangway/probe/amd.hpp>
#include <gangway/probe/ascend.hpp>
#include <gangway/probe/gaudi.hpp>
#include <gangway/probe/intel_gpu.hpp>
#include <gangway/probe/neuron.hpp>
#include <gangway/probe/nvidia.hpp>
#include <gangway/probe/tpu.hpp>

namespace gangway::probe {

/// Every vendor that Gangway knows.
struct automatic {
  static inventory detect(const probe_context& context) {
    return all<nvidia, amd, intel_gpu, neuron, tpu, gaudi, ascend>{}.detect(context);
  }
};

}  // namespace gangway::probe
