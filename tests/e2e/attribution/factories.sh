#!/usr/bin/env bash
# Kernels that register a factory from a static initializer are found in a stripped file, with their types.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang++ c++ strip
cat >lib.cc <<'END'
#include <functional>
#include <string>
struct Kernel {
    std::string name, variant;
    __attribute__((noinline)) void call(const std::string &n, const std::string &v) { name = n, variant = v; }
    virtual const char *run() = 0;
};
template <int Code> struct Typed : Kernel {};
static std::function<Kernel *()> *all[8];
__attribute__((noinline)) static int add(const std::string &name, std::function<Kernel *()> make) {
    return !(all[name.size() % 8] = new auto(make));
}
#define KERNEL(op, variant, code, size) \
    static const char op##variant##_table[size] = {1}; \
    struct op##variant : Typed<code> { const char *run() override { return op##variant##_table; } }; \
    static int op##variant##_added = add(#op, [] { Kernel *k = new op##variant; k->call(#op, #variant); return k; });
KERNEL(depthwise_convolution, plain, 1, 10000)
KERNEL(depthwise_convolution, quantized, 3, 20000)
KERNEL(layer_normalization, plain, 1, 40000)
KERNEL(fc, plain, 1, 80000)
extern "C" __attribute__((visibility("default"))) const char *run(int i) { return (*all[i])()->run(); }
END
cat >rules.json <<'END'
{"registrations": [{"finder": "factory", "text": "^(?<op>[a-z_]+)$",
                    "typed_class": "^_ZTI5TypedILi(?<type>\\d+)E", "type_codes": ["float32", null, "int8"]}]}
END
for compiler in 'c++ -Os' 'clang++ -O2'; do
    $compiler lib.cc -shared -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -s -o lib.so
    breakdown lib.so op,type --rules rules.json 2>/dev/null
    for kernel in 'depthwise_convolution float32 10000' 'depthwise_convolution int8 20000' \
        'layer_normalization float32 40000' 'fc float32 80000'; do
        read -r op type size <<<"$kernel"
        expect_between "$(row ship "$op" "$type")" "$size" $((size + 2000)) "$op for $type, from $compiler"
    done
done
