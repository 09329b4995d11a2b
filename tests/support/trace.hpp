#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/json/reader.hpp>

namespace support {

/// A trace as a viewer sees it. Reading throws if it breaks a rule of the Trace Event Format.
class trace {
 public:
  struct slice {
    std::string name;
    std::int64_t pid = 0, tid = 0;
    double begin = 0, end = 0;  ///< The same for a mark.
    std::string details;        ///< As JSON.

    bool has(std::string_view detail) const { return details.find(detail) != std::string::npos; }
  };

  explicit trace(std::string_view text) {
    for (const auto& entry : gangway::detail::json_value::parse(text, "the trace").items()) read(entry);
    std::ranges::sort(slices_, {}, [](const slice& each) { return std::pair{each.begin, each.end}; });
    std::map<std::int64_t, double> free_from;
    for (const slice& each : slices_) {
      require(groups_.contains(each.pid) && owners_.at(each.tid) == each.pid, "a row is named, and in one group");
      require(each.begin >= 0 && each.end >= each.begin, "times run forwards from 0");
      if (each.end == each.begin) continue;
      require(each.begin >= std::exchange(free_from[each.tid], each.end), "the slices of a row do not overlap");
    }
  }

  /// Of a file that may be in the middle of a write.
  static trace so_far(const std::string& text) {
    return trace{text.find('\n') == std::string::npos ? "[]" : text.substr(0, text.rfind('\n')) + ']'};
  }

  /// In order of time: those whose name starts with `name`, in the groups whose name contains `group`.
  std::vector<slice> find(std::string_view group, std::string_view name) const {
    std::vector<slice> found;
    for (const slice& each : slices_) {
      if (groups_.at(each.pid).find(group) != std::string::npos && each.name.starts_with(name)) found.push_back(each);
    }
    return found;
  }

 private:
  static void require(bool holds, const char* rule) {
    if (!holds) throw std::runtime_error{std::string{"the trace breaks the rule that "} + rule};
  }

  void read(const gangway::detail::json_value& entry) {
    const std::string phase = entry["ph"].text(), name = entry["name"].text();
    const std::int64_t pid = entry["pid"].integer(), tid = entry["tid"].integer();
    if (phase == "M" && name == "process_name") groups_[pid] = entry["args"]["name"].text();
    if (phase == "M" && name == "thread_name") require(owners_.emplace(tid, pid).second, "a row is named once");
    if (phase == "M") return;
    require(phase == "X" || phase == "i", "an entry is a name, a slice or a mark");
    const double begin = entry["ts"].number();
    slices_.push_back(
        {name, pid, tid, begin, begin + (phase == "X" ? entry["dur"].number() : 0), entry["args"].dump()});
  }

  std::vector<slice> slices_;
  std::map<std::int64_t, std::string> groups_;
  std::map<std::int64_t, std::int64_t> owners_;
};

}  // namespace support
