# shellcheck shell=bash
# Each built-in framework is detected and its ops found, in a small imitation of how it names things.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
build() { c++ -std=c++17 -O0 -w -shared -fPIC -x c++ - -o "$1"; }
listed() { list_registrations "$1" | cut -f1-5 | tr '\t' , | xargs; }

build ort.so <<'C'
namespace onnxruntime {
template <class Tag> int BuildKernelCreateInfo() { return 0; }
class kCpuExecutionProvider_Add_kOnnxDomain_ver7_12_int32_t;
class kCpuExecutionProvider_Conv_kMSNchwcDomain_ver1;
int (*table[])() = {BuildKernelCreateInfo<void>, BuildKernelCreateInfo<kCpuExecutionProvider_Add_kOnnxDomain_ver7_12_int32_t>,
                    BuildKernelCreateInfo<kCpuExecutionProvider_Conv_kMSNchwcDomain_ver1>};
}
C
expect_equal "$(listed ort.so)" "Add,7,12,int32_t,Cpu com.microsoft.nchwc:Conv,1,0,,Cpu"

build ncnn.so <<'C'
namespace ncnn {
static int ReLU_layer_creator(void *) { return 1; }
static int ReLU_x86_avx_layer_creator(void *) { return 2; }
static int Crop_layer_creator(void *) { return 3; }
static const struct { const char *name; int (*make)(void *); } layers[] = {
    {"ReLU", ReLU_layer_creator}, {"ReLU", ReLU_x86_avx_layer_creator}, {"Crop", Crop_layer_creator}};
int create_layer(int i) { return layers[i].make(0); }
}
C
expect_equal "$(listed ncnn.so)" "Crop,0,0,, ReLU,0,0,, ReLU,0,0,,x86_avx"
strip ncnn.so
expect_equal "$(listed ncnn.so)" "Crop,0,0,, ReLU,0,0,, ReLU,0,0,,"

# Only the schemas can tell that max_dim is an overload of max, and max_pool2d an op of its own.
build torch.so <<'C'
void def(const char *), impl(void (*)());
namespace at {
namespace _ops { struct add_Tensor { static void call(); }; void add_Tensor::call() {} }
namespace { void wrapper_CPU_max_dim() {} void wrapper_CPU_max_pool2d() {} namespace { void wrapper_Meta_dim_max() {} } }
int init = (def("max.dim(Tensor self) -> Tensor"), def("max_pool2d(Tensor self) -> Tensor"),
            impl(wrapper_CPU_max_dim), impl(wrapper_CPU_max_pool2d), impl(wrapper_Meta_dim_max), 0);
}
C
expect_equal "$(listed torch.so)" "aten::max,0,0,,CPU aten::max,0,0,,Meta aten::max_pool2d,0,0,,CPU"

build paddle.so <<'C'
namespace paddle::lite {
struct OpLite { OpLite(int (*)(int)); };
OpLite::OpLite(int (*)(int)) {}
}
static const char weights[4096] = {1};
static paddle::lite::OpLite conv2d__registry([](int i) { return i; });
static paddle::lite::OpLite conv2dkARMkInt8kNCHWdef_kernel_registry([](int i) -> int { return weights[i]; });
C
expect_equal "$(listed paddle.so)" "conv2d,0,0,,op conv2d,0,0,kInt8,kARMkInt8kNCHWdef"
breakdown paddle.so op,kind
expect_between "$(row ship conv2d constants)" 4096 4140
expect_between "$(row ship conv2d code)" 60 1000 "the initializer and both lambdas"

# Rules with no registrations add to the framework's, and a framework can be named outright.
echo '{"modules": [{"name": "mine", "symbol": "^weights$"}]}' >rules.json
breakdown paddle.so op,module --rules rules.json
expect_between "$(row ship conv2d mine)" 4096 4140
expect_equal "$(list_registrations ort.so ncnn)" ""
