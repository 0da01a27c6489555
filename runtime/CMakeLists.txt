cmake_minimum_required(VERSION 3.21)
project(infer VERSION 1.0.0 LANGUAGES C DESCRIPTION "A small ONNX runtime")

set(INFER_OPS "" CACHE STRING "Ops to keep, such as Add:float32,int64;Conv:float32;Shape. Empty keeps all")
option(INFER_CONTROL_FLOW "If, Loop and Scan" ON)
option(INFER_FUNCTIONS "Model-local functions" ON)
option(INFER_QUANTIZATION "The quantized ops" ON)
option(INFER_EXTERNAL_DATA "Weights in files beside the model" ON)
option(INFER_NARROW_WEIGHTS "Weights in bfloat16, float8, float4, int4 and int2" ON)
option(INFER_ERROR_TEXT "Errors in words, and not only as a status" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(INFER_GENERATED ${PROJECT_BINARY_DIR}/generated)
include(cmake/simd.cmake)
include(cmake/registry.cmake)
infer_generate()

# What all of the runtime's own code is compiled with.
add_library(infer_internal INTERFACE)
target_include_directories(infer_internal INTERFACE . include ${INFER_GENERATED})
target_compile_definitions(infer_internal INTERFACE _XOPEN_SOURCE=700 _FILE_OFFSET_BITS=64)
target_compile_options(infer_internal INTERFACE
  -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes
  -Wno-type-limits -Wno-missing-field-initializers # One expression serves signed and unsigned types.
  -ffunction-sections -fdata-sections
  -fno-math-errno -fno-trapping-math) # Neither changes a result, and both let loops be vectorised.

# A static library for each folder. Every build compiles all of them alike, and the linker keeps only what
# the registry reaches. So the size of any reduced build can be read off the full one.
set(modules control_flow quantization ops gemm ${infer_sets} simd kernels
  functions external_data narrow_weights error_text core protobuf)
foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.c)
  add_library(infer_${module} STATIC ${sources})
  target_link_libraries(infer_${module} PRIVATE infer_internal)
endforeach()
target_compile_options(infer_gemm PRIVATE -ffp-contract=fast)
foreach(set IN LISTS infer_sets) # They exist for speed, so their optimization is the same in every build type.
  target_compile_options(infer_${set} PRIVATE ${infer_flags_${set}} -O2 -ffp-contract=fast)
endforeach()
list(TRANSFORM modules PREPEND infer_)

add_library(infer SHARED ${INFER_GENERATED}/rt_registry.c)
# A link-time optimizer would not see what the table's assembly refers to.
set_source_files_properties(${INFER_GENERATED}/rt_registry.c PROPERTIES COMPILE_OPTIONS -fno-lto)
add_library(infer::infer ALIAS infer)
target_include_directories(infer INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(infer PRIVATE infer_internal ${modules} m)
target_link_options(infer PRIVATE LINKER:--gc-sections LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  LINKER:--undefined=infer_load_file,--undefined=infer_run) # Nothing in the library calls its API.
# The most aligned sections come first, or padding before a vector constant would take up what a dropped op frees.
include(CheckLinkerFlag)
check_linker_flag(C LINKER:--sort-section=alignment LINKER_SORTS_BY_ALIGNMENT) # gold does not.
target_link_options(infer PRIVATE $<$<BOOL:${LINKER_SORTS_BY_ALIGNMENT}>:LINKER:--sort-section=alignment>)
# Without the start files, which only add writable data, all data can be read-only once it is loaded. Only GNU ld
# takes relro.ld: lld and mold do the same unasked.
set(relro_script -T${PROJECT_SOURCE_DIR}/cmake/relro.ld)
check_linker_flag(C "-shared;-nostartfiles;LINKER:-z,now;${relro_script}" LINKER_TAKES_RELRO_SCRIPT)
target_link_options(infer PRIVATE "$<$<CONFIG:MinSizeRel>:-nostartfiles;LINKER:-z,relro,-z,now>"
  $<$<AND:$<CONFIG:MinSizeRel>,$<BOOL:${LINKER_TAKES_RELRO_SCRIPT}>>:${relro_script}>)

file(GLOB sources CONFIGURE_DEPENDS program/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(infer_commands STATIC ${sources})
target_link_libraries(infer_commands PUBLIC infer infer_internal PRIVATE infer_kernels m)
add_executable(infer_program program/main.c)
set_target_properties(infer_program PROPERTIES OUTPUT_NAME infer)
target_compile_definitions(infer_program PRIVATE INFER_VERSION="${PROJECT_VERSION}")
target_link_libraries(infer_program PRIVATE infer_commands)

include(cmake/install.cmake)
