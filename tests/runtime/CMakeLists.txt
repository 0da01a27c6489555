set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(infer_test_support STATIC builder.c try_model.c)
target_include_directories(infer_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(infer_test_support PUBLIC infer_commands infer_kernels m)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
add_library(infer_test_expect STATIC expect.c)
target_link_libraries(infer_test_expect PUBLIC infer_test_support PkgConfig::CMOCKA)
foreach(source IN LISTS tests)
  cmake_path(GET source STEM target)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE infer_test_expect)
  target_compile_definitions(${target} PRIVATE TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  sizeprof_unit_test(${target})
endforeach()

foreach(target make_network make_op_model make_product_cases)
  add_executable(${target} ${target}.c)
  target_link_libraries(${target} PRIVATE infer_test_support)
endforeach()

foreach(target fuzz_infer_model fuzz_infer_kernels fuzz_infer_tensor)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARIES infer_test_support) # And none of sizeprof.
endforeach()
