# Tests are found by their place:
#   FOLDER/test_*.c    cmocka tests of the source folder with that name
#   e2e/AREA/*.sh      one behaviour each, through the real commands
#   slow/AREA/*.sh     the same, but left to CI
#   corpus/AREA/*.sh   the same on real libraries; skipped until scripts/fetch-corpus has run
#   fuzz/*.c           fuzz targets; see fuzz/README.md
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(sizeprof_unit_test target)
  add_test(NAME unit/${target} COMMAND ${target})
  set_tests_properties(unit/${target} PROPERTIES LABELS unit)
  if("$ENV{CI}") # Which has all that these need. For scripts, see allowed-skips.
    set_tests_properties(unit/${target} PROPERTIES FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endif()
endfunction()

function(sizeprof_test_program target)
  add_executable(${target} ${ARGN})
  sizeprof_configure(${target})
  target_link_libraries(${target} PRIVATE sp_frameworks sp_reducer sp_reports sp_analyzer)
  target_compile_definitions(${target} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     support/test_*.c analyzer/test_*.c reports/test_*.c reducer/test_*.c frameworks/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM target)
  sizeprof_test_program(${target} ${source})
  target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA)
  sizeprof_unit_test(${target})
endforeach()

# Programs that scripts call.
file(GLOB tools CONFIGURE_DEPENDS tools/*.c)
foreach(source IN LISTS tools)
  cmake_path(GET source STEM target)
  sizeprof_test_program(${target} ${source})
endforeach()

foreach(group e2e slow corpus)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${group}/*/*.sh)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "\\.sh$" "" name ${script})
    add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    set_tests_properties(${name} PROPERTIES LABELS ${group} SKIP_RETURN_CODE 77 TIMEOUT 1200
                         ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};SANITIZERS=${SIZEPROF_SANITIZERS};TEST_NAME=${name}")
  endforeach()
endforeach()
set_tests_properties(slow/scale/mutations PROPERTIES COST 1000) # It starts first, or it would end alone.

file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
if(NOT SIZEPROF_RUNTIME)
  list(FILTER fuzz_targets EXCLUDE REGEX "/infer_[a-z]*\\.c$")
endif()
foreach(source IN LISTS fuzz_targets)
  cmake_path(GET source STEM name)
  sizeprof_test_program(fuzz_${name} ${source})
  if(SIZEPROF_FUZZERS)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE fuzz/replay/main.c)
  endif()
  file(GLOB findings CONFIGURE_DEPENDS fuzz/findings/${name}/*)
  if(findings)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} ${findings})
    set_tests_properties(fuzz/${name} PROPERTIES LABELS unit TIMEOUT 120)
  endif()
endforeach()
target_sources(fuzz_verify_input PRIVATE ../frameworks/onnx/driver/tensor.c ../frameworks/onnx/driver/tensor_file.c)

if(SIZEPROF_RUNTIME)
  add_subdirectory(runtime)
endif()

# Sizes mean something only for the build that would be shipped.
if(SIZEPROF_RUNTIME AND CMAKE_BUILD_TYPE MATCHES "^(Release|MinSizeRel)$" AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   AND NOT SIZEPROF_SANITIZERS AND NOT SIZEPROF_FUZZERS AND NOT CMAKE_C_FLAGS MATCHES "coverage|sanitize|profile")
  sizeprof_add_budget(TARGET infer BUDGET libinfer-budget.json)
endif()
