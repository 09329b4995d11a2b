#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <tuple>

#include <gangway/core/error.hpp>

namespace gangway::detail::control {

/// An `error` in a form that can be serialized.
struct wire_error {
  errc code = errc::job_failed;
  std::string message;
  std::optional<int> rank;

  static wire_error of(const error& thrown) { return {thrown.code(), thrown.what(), thrown.rank()}; }
  error to_error() const { return {code, message, rank}; }
  auto fields() { return std::tie(code, message, rank); }
};

inline wire_error stopped_by(int signal) {
  return {errc::revoked, "the job was stopped by signal " + std::to_string(signal) + " (" + ::strsignal(signal) + ')'};
}

}  // namespace gangway::detail::control
