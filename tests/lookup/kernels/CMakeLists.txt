# One program checks range_index's kernels, built and run in four ways to reach them all.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/check_kernels.cpp)

function(add_kernel_check name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gangway::headers ${ARGN})
  target_compile_options(${name} PRIVATE -O2)
  if(GANGWAY_SANITIZE MATCHES fuzzer-no-link)
    set_target_properties(${name} PROPERTIES GANGWAY_NO_SANITIZE fuzzer-no-link) # Coverage counters slow it down.
  endif()
endfunction()

add_kernel_check(check_kernels gangway_checks)
add_test(NAME lookup.kernels_native COMMAND check_kernels)

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  return()
endif()

add_kernel_check(check_kernels_emulated gangway_checks)
target_compile_definitions(check_kernels_emulated PRIVATE GANGWAY_DETAIL_EMULATED_AVX512)
target_compile_options(check_kernels_emulated PRIVATE -O0 -Wno-psabi)
add_test(NAME lookup.kernels_avx512_emulated COMMAND check_kernels_emulated avx512)
# Under the sanitizers it is the longest test, so it starts first.
set_tests_properties(lookup.kernels_avx512_emulated PROPERTIES COST 100)
set_tests_properties(lookup.kernels_avx512_emulated PROPERTIES SKIP_RETURN_CODE 77) # If CPUID reports no AVX2.

# Nehalem has no AVX, so this fails if an instruction has leaked out of a kernel.
find_program(GANGWAY_QEMU_X86_64 qemu-x86_64)
if(NOT GANGWAY_QEMU_X86_64)
  gangway_add_skipped_test(lookup.kernels_without_avx "needs qemu-x86_64 (qemu-user)")
elseif(GANGWAY_SANITIZE)
  # A sanitizer's shadow memory does not fit under QEMU.
  add_kernel_check(check_kernels_plain)
  target_compile_options(check_kernels_plain PRIVATE -O0)
  add_test(NAME lookup.kernels_without_avx COMMAND ${GANGWAY_QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:check_kernels_plain> scalar)
else()
  add_test(NAME lookup.kernels_without_avx COMMAND ${GANGWAY_QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:check_kernels> scalar)
endif()

gangway_add_neon_test(lookup.kernels_neon ${source})
