# The instruction sets. Sets `infer_sets` to those of the CPU that is built for, and `infer_flags_SET` to
# what each one's folder is compiled with. `infer_float_sets` and `infer_quant_sets` are those with the loops of
# simd/simd.h and of quantization/loops.h, the best last.
include(CheckCCompilerFlag)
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
set(infer_float_sets "")
set(infer_quant_sets "")
set(neon_by_default ON)
if(infer_cpu_is_x86_64)
  set(infer_float_sets avx2 avx512)
  set(infer_quant_sets avx2 avxvnni avx512vnni)
  set(infer_flags_avx2 -mavx2 -mfma)
  set(infer_flags_avx512 -mavx512f -mfma)
  set(infer_flags_avxvnni -mavx2 -mavxvnni)
  set(infer_flags_avx512vnni -mavx512bw -mavx512vl -mavx512vnni)
  check_c_compiler_flag(-mavxvnni infer_compiler_has_avxvnni) # From GCC 11 and Clang 12 on.
  if(NOT infer_compiler_has_avxvnni)
    list(REMOVE_ITEM infer_quant_sets avxvnni)
  endif()
elseif(infer_cpu_is_aarch64)
  set(infer_float_sets neon)
  set(infer_quant_sets neon neondot)
  # GCC would move a tile's loads to the top of its loop, and then lack the registers for its sums.
  set(infer_flags_neon $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
  set(infer_flags_neondot ${infer_flags_neon} -march=armv8.2-a+dotprod)
elseif(infer_cpu_is_ARM_ARCH_7A)
  set(infer_float_sets neon)
  set(infer_quant_sets neon)
  set(neon_by_default OFF) # It adds a fifth to a small build, and not every such CPU has it.
  # This NEON takes subnormal numbers for 0, so GCC uses it only for "unsafe" math. The rest of that stays off.
  set(infer_flags_neon -mfpu=neon
    "$<$<C_COMPILER_ID:GNU>:-funsafe-math-optimizations;-fno-associative-math;-fno-reciprocal-math;-fsigned-zeros>")
endif()
set(infer_sets ${infer_float_sets} ${infer_quant_sets})
list(REMOVE_DUPLICATES infer_sets)

option(INFER_AVX2 "On x86-64, loops for AVX2 with FMA, used if the CPU has them" ON)
option(INFER_AVX512 "On x86-64, loops for AVX-512, used if the CPU has it" ON)
option(INFER_AVXVNNI "On x86-64, quantized ops for AVX-VNNI, used if the CPU has it" ON)
option(INFER_AVX512VNNI "On x86-64, quantized ops for AVX-512 VNNI, used if the CPU has it" ON)
option(INFER_NEONDOT "On AArch64, quantized ops for NEON's dot product, used if the CPU has it" ON)
option(INFER_NEON "On Arm, loops for NEON, used if the CPU has it" ${neon_by_default})
