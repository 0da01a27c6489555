#!/usr/bin/env bash
# What the switches and the initializers take with them, against real rebuilds of a library that is laid out
# as ONNX Runtime is: archives of plain objects, and checks that spell __FILE__ and __func__.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++ ar strip
mkdir -p core/graph core/providers/cpu
cat >check.h <<'END'
extern "C" int puts(const char *);
#define CHECK(condition) if (!(condition)) puts(__FILE__), puts(__func__)
END
# Each table is 40,000 bytes, so one that is counted wrongly stands out.
cat >core/graph/graph.cc <<'END'
namespace onnxruntime {
struct Graph { static int Resolve(int), LoadFromOrtFormat(int); };
static const char for_ort[40000] = {1};
int Graph::LoadFromOrtFormat(int i) { CHECK(i); return for_ort[i]; }
#ifndef ORT_MINIMAL_BUILD
static const char for_onnx[40000] = {2};
int Graph::Resolve(int i) { CHECK(i); return for_onnx[i]; }
#endif
}
END
for op in Abs Neg; do
    cat >"core/providers/cpu/$op.cc" <<END
namespace onnxruntime {
static const char seed[40000] = {'${op:0:1}'};
static int state = seed[puts("$op")];
template <class T> int *BuildKernelCreateInfo();
template <> int *BuildKernelCreateInfo<class kCpuExecutionProvider_${op}_kOnnxDomain_ver13>() { CHECK(state); return &state; }
}
END
done
# As in generated protobuf code: only the initializer reaches this object, and only the object its own user.
cat >messages.cc <<'END'
struct Message { constexpr Message() {} virtual int parse(int); ~Message(); int fields = 0; };
Message default_instance;
static const char grammar[40000] = {3};
int Message::parse(int i) { return grammar[i] + default_instance.fields; }
Message::~Message() { puts("gone"); }
END
cat >api.cc <<'END'
namespace onnxruntime {
struct Graph { static int Resolve(int), LoadFromOrtFormat(int); };
template <class T> int *BuildKernelCreateInfo();
static int *(*const volatile table[])() = {BuildKernelCreateInfo<class kCpuExecutionProvider_Abs_kOnnxDomain_ver13>,
#ifndef REDUCED
    BuildKernelCreateInfo<class kCpuExecutionProvider_Neg_kOnnxDomain_ver13>,
#endif
};
extern "C" __attribute__((visibility("default"))) int OrtGetApiBase(int i) {
    puts("ORT Build Info: build type=Release");
#ifndef ORT_MINIMAL_BUILD
    i += Graph::Resolve(i);
#endif
    return *table[i]() + Graph::LoadFromOrtFormat(i);
}
}
END
flags=(-O1 -include check.h -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections)
c++ "${flags[@]}" -c core/providers/cpu/*.cc
ar rc kernels.a Abs.o Neg.o
build() { # OUTPUT FLAG...
    c++ "${flags[@]}" -shared -Wl,--gc-sections api.cc messages.cc core/graph/graph.cc kernels.a -o "$@"
    breakdown "$1" section
    measured=$(jq .ship_bytes out.json)
}
echo 'ai.onnx;17;Abs' >ops.config
build full.so

build reduced.so -DREDUCED
sizeprof reduce full.so --model ops.config -o out >stdout
expect_between "$(jq .predicted_ship_bytes out/plan.json)" $((measured - 1000)) $((measured + 1000)) "without Neg's initializer"
expect_json out/plan.json '[has("predicted_range"), .not_counted]' '[false,[]]'
expect_text stdout "for a Release build"

build minimal.so -DREDUCED -DORT_MINIMAL_BUILD -fno-exceptions -fno-asynchronous-unwind-tables
sizeprof reduce full.so --model ops.config --minimal -o out >stdout
expect_between "$(jq .predicted_ship_bytes out/plan.json)" $((measured * 85 / 100)) $((measured * 115 / 100)) "without Resolve"
expect_json out/plan.json ".predicted_range | .[0] < $measured and $measured < .[1]" true
expect_json out/plan.json '(.predicted_range | add / 2) == .predicted_ship_bytes' true
expect_json out/plan.json '[.routes[1], (.choices[] | select(.written)), .] | map(.predicted_range) | unique | length' 1
expect_text stdout "Expect "
