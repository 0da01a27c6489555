# shellcheck shell=bash
# Builds a small framework as x86_64.dylib, arm64.dylib and fat.dylib, and the same as archives. Each op has a
# table of known size, and only arm64 has the op Neon. Source it after lib.sh.
# shellcheck source=tests/platforms/macho.sh
. "$TESTS/platforms/macho.sh"
need llvm-lipo llvm-ar

cat >ops.c <<'C'
#define OP(name, size)                                                                                       \
    const char name##_table[size] = {1};                                                                     \
    int rt_##name##_run(int i) { return name##_table[i]; }                                                   \
    int (*const rt_kernel_##name##_float32)(int) = rt_##name##_run;
OP(Conv, 4096) OP(Relu, 1024)
#ifdef __aarch64__
OP(Neon, 2048)
#endif
const void *const rt_kernels[] = {&rt_kernel_Conv_float32, &rt_kernel_Relu_float32,
#ifdef __aarch64__
    &rt_kernel_Neon_float32
#endif
};
int outside(void);
__attribute__((visibility("default"))) const void *infer_model_load(int i) { return rt_kernels[i + outside()]; }
C
for arch in x86_64 arm64; do
    macho_library $arch $arch ops.c
    llvm-ar --format=darwin rc $arch.a $arch.o
done
llvm-lipo -create x86_64.dylib arm64.dylib -output fat.dylib
llvm-lipo -create x86_64.a arm64.a -output fat.a
