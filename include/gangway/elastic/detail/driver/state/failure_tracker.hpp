#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/options.hpp>

namespace gangway::detail::control {

struct mishap {
  wire_error cause;
  clock::time_point hired;  ///< When the victim was.
  bool is_own = false;      ///< The program's own doing, which commits do not excuse: it may commit and then fail.
};

/// Counts failures in a row. Only a victim hired since the last one adds to it, so that a crash which takes ten
/// workers is one failure, and ten replacements that crash one after another are ten.
class failure_row {
 public:
  /// True if this failure begins a new row.
  bool add(const mishap& what, clock::time_point now, const job_options& options);

  void note_progress() { progressed_ = true; }
  int length() const { return length_; }

  duration backoff(const job_options& options) const;

 private:
  int length_ = 0;
  clock::time_point last_;
  bool progressed_ = false;  ///< Since the last failure.
};

/// The whole job's row of failures, and the one among them that best explains it.
class failure_record {
 public:
  void add(const mishap& what, clock::time_point now, const job_options& options);

  void note_progress();

  int length() const { return row_.length(); }

  /// The driver's reason for giving up means little without the failure that led to it, so that goes first.
  wire_error explain(wire_error verdict) const;

 private:
  failure_row row_;
  std::optional<mishap> first_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/failure_tracker.ipp>
#endif
