# The instruction sets. Sets `infer_sets` to those of the CPU that is built for, the best last, and
# `infer_flags_SET` to what each one's folder is compiled with.
include(CheckSymbolExists)

function(infer_find_cpu)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  foreach(cpu x86_64 aarch64 ARM_ARCH_7A)
    check_symbol_exists(__${cpu}__ "" infer_cpu_is_${cpu})
    if(infer_cpu_is_${cpu})
      return()
    endif()
  endforeach()
endfunction()

infer_find_cpu()
set(infer_sets "")
set(neon_by_default ON)
if(infer_cpu_is_x86_64)
  set(infer_sets avx2 avx512)
  set(infer_flags_avx2 -mavx2 -mfma)
  set(infer_flags_avx512 -mavx512f -mfma)
elseif(infer_cpu_is_aarch64)
  set(infer_sets neon)
elseif(infer_cpu_is_ARM_ARCH_7A)
  set(infer_sets neon)
  set(neon_by_default OFF) # It adds a fifth to a small build, and not every such CPU has it.
  # This NEON takes subnormal numbers for 0, so GCC uses it only for "unsafe" math. The rest of that stays off.
  set(infer_flags_neon -mfpu=neon
    "$<$<C_COMPILER_ID:GNU>:-funsafe-math-optimizations;-fno-associative-math;-fno-reciprocal-math;-fsigned-zeros>")
endif()

option(INFER_AVX2 "On x86-64, loops for AVX2 with FMA, used if the CPU has them" ON)
option(INFER_AVX512 "On x86-64, loops for AVX-512, used if the CPU has it" ON)
option(INFER_NEON "On Arm, loops for NEON, used if the CPU has it" ${neon_by_default})
