// The two ways to build Gangway. By default each header includes its .ipp file, whose functions are inline. With
// GANGWAY_SEPARATE_COMPILATION the .ipp files are compiled once, through <gangway/src.hpp> or gangway::compiled.
#pragma once

#ifdef GANGWAY_SEPARATE_COMPILATION
#define GANGWAY_INLINE
#define GANGWAY_DETAIL_MODE built_with_separate_compilation
#else
#define GANGWAY_INLINE inline
#define GANGWAY_DETAIL_MODE built_header_only
#endif

namespace gangway::detail {

/// A program must not mix the modes: it would define each function both as inline and not. The linker keeps one copy of
/// this function for each mode in use, so two modes define the label twice, and its name is the error message.
[[gnu::used, gnu::noinline, gnu::visibility("hidden")]] inline void GANGWAY_DETAIL_MODE() {
  asm(".globl gangway_needs_GANGWAY_SEPARATE_COMPILATION_in_all_source_files_or_in_none\n"
      ".hidden gangway_needs_GANGWAY_SEPARATE_COMPILATION_in_all_source_files_or_in_none\n"
      "gangway_needs_GANGWAY_SEPARATE_COMPILATION_in_all_source_files_or_in_none:");
}

}  // namespace gangway::detail
