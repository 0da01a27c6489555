# shellcheck shell=bash
# A file may hold several frameworks. Each has its ops and modules, and a plan cuts only one's.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >lib.cc <<'C'
#define BODY(size) { static const volatile char weights[size] = {1}; return weights[i]; }
extern "C" {
int rt_kernel_Add_float32(int i) BODY(1024)
int rt_kernel_Mul_float32(int i) BODY(2048)
int rt_kernel_Relu_float32(int i) BODY(4096)
int (*rt_kernels[])(int) = {rt_kernel_Add_float32, rt_kernel_Mul_float32, rt_kernel_Relu_float32};
}
namespace ncnn {
int Pooling_layer_creator(int i) BODY(8192)
int Crop_layer_creator(int i) BODY(16384)
int draw_line(int i) BODY(512)
int (*registry[])(int) = {Pooling_layer_creator, Crop_layer_creator};
int create_layer(int i) { return registry[i](i) + draw_line(i); }
}
extern "C" __attribute__((visibility("default"))) int run(int i) { return rt_kernels[i](i) + ncnn::create_layer(i); }
C
c++ -O0 -shared -fPIC -fvisibility=hidden lib.cc -o lib.so
breakdown lib.so module,op
expect_between "$(row ship ops Relu)" 4096 4400
expect_between "$(row ship layers Pooling)" 8192 8500
expect_between "$(row ship "pixel drawing")" 512 800
sizeprof lib.so >overview
expect_text overview "5 ops (infer, ncnn)"

echo Add >ops.txt
sizeprof reduce lib.so --model ops.txt -o plan >stdout
expect_json plan/plan.json '[.target, .drop]' '["infer",["Mul","Relu"]]'
breakdown lib.so op --rules ncnn
expect_equal "$(row ship Relu)" 0
