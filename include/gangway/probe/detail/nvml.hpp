#pragma once

#include <array>
#include <memory>
#include <string>

#include <dlfcn.h>

#include <gangway/core/detail/fail.hpp>

namespace gangway::detail::probing {

// The parts of NVML's ABI that the NVIDIA probe uses. They are stable: a changed function gets a new version suffix.
using nvml_handle = void*;

struct nvml_memory {
  unsigned long long total, free, used;
};

struct nvml_pci {
  std::array<char, 16> short_address;
  unsigned domain, bus, slot, model, board;
  std::array<char, 32> address;
};

struct library_closer {
  void operator()(void* library) const { ::dlclose(library); }
};
using loaded_library = std::unique_ptr<void, library_closer>;

/// An NVML session. NVML reference-counts initialization, so this does not disturb the program's own use of it.
class nvml {
 public:
  static constexpr int success = 0, invalid_argument = 2, not_found = 6, function_missing = 13;

  explicit nvml(void* library) : library_{library} { require("nvmlInit_v2"); }
  nvml(const nvml&) = delete;
  nvml& operator=(const nvml&) = delete;
  ~nvml() { call("nvmlShutdown"); }

  /// Returns NVML's status, or `function_missing` if this version of NVML lacks the function.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, name));
    return function != nullptr ? function(arguments...) : function_missing;
  }

  template <class... Arguments>
  void require(const char* name, Arguments... arguments) const {
    check(name, call(name, arguments...));
  }

  void check(const char* name, int status) const {
    if (status == success) return;
    const auto explain = reinterpret_cast<const char* (*)(int)>(::dlsym(library_, "nvmlErrorString"));
    const char* meaning = explain != nullptr ? explain(status) : nullptr;
    fail(errc::system, "{} failed with NVML error {} ({})", name, status,
         meaning != nullptr ? meaning : "no description");
  }

  std::string text(const char* name, nvml_handle gpu) const {
    std::array<char, 128> buffer{};
    require(name, gpu, buffer.data(), static_cast<unsigned>(buffer.size() - 1));
    return buffer.data();
  }

 private:
  void* library_;
};

}  // namespace gangway::detail::probing
