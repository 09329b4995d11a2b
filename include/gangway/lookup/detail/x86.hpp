#pragma once

// GANGWAY_DETAIL_TARGET compiles one function for an instruction set that the rest of the program may not assume. A
// test that brings its own portable intrinsics defines GANGWAY_DETAIL_EMULATED_X86, and gets ordinary functions.
#if defined(GANGWAY_DETAIL_EMULATED_X86)
#define GANGWAY_DETAIL_TARGET(name)
#elif defined(__x86_64__)
#include <immintrin.h>
#define GANGWAY_DETAIL_TARGET(name) [[gnu::target(name)]]
#endif
