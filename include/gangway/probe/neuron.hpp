#pragma once

#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/probe/detail/host_files.hpp>
#include <gangway/probe/detail/kinds.hpp>
#include <gangway/probe/detail/tool.hpp>
#include <gangway/probe/policy.hpp>

namespace gangway {

namespace probe {

/// The logical cores of AWS Trainium and Inferentia, from `neuron-ls`.
struct neuron {
  static constexpr const char* name = "Neuron";

  static inventory detect(const probe_context& context);
};

}  // namespace probe
}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/neuron.ipp>
#endif
