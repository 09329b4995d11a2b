#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/probe/all.hpp>
#include <gangway/probe/amd.hpp>
#include <gangway/probe/ascend.hpp>
#include <gangway/probe/gaudi.hpp>
#include <gangway/probe/intel_gpu.hpp>
#include <gangway/probe/neuron.hpp>
#include <gangway/probe/nvidia.hpp>
#include <gangway/probe/tpu.hpp>

namespace gangway::probe {

/// Runs the probes of all supported vendors.
struct automatic {
  static inventory detect(const probe_context& context);
};

}  // namespace gangway::probe

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/automatic.ipp>
#endif
