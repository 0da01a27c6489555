#!/usr/bin/env bash
# A library with ONNX Runtime's kind of kernel table, rebuilt with just the rows that its script would keep.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
# Each kernel owns 10,000 bytes. The last column says whether reduce_op_kernels.py keeps the row.
cat >kernels <<'END'
Conv_kOnnxDomain_ver1_10 0
Conv_kOnnxDomain_ver11 1
Relu_kOnnxDomain_ver14_float 1
Relu_kOnnxDomain_ver14_double 0
Add_kOnnxDomain_ver7_12_float 0
Add_kOnnxDomain_ver14_float 1
Add_kOnnxDomain_ver14_double 0
Add_kOnnxDomain_ver14_int64_t 1
OneHot_kOnnxDomain_ver11_int64_t_string_int64_t 1
OneHot_kOnnxDomain_ver11_float_string_int64_t 0
Transpose_kOnnxDomain_ver1_12 1
Softmax_kOnnxDomain_ver13_float 0
END
cat >ops.config <<'END'
ai.onnx;17;Add{"inputs": {"0": ["float"]}},Conv,OneHot{"custom": [["int64_t", "std::string", "int64_t"]]}
ai.onnx;14;Relu{"inputs": {"0": ["float"]}}
END
build() { # OUTPUT MINIMUM_OF_LAST_COLUMN
    awk -v least="$2" '
        BEGIN { print "namespace onnxruntime { template <class T> const char *BuildKernelCreateInfo();" }
        { tag = "kCpuExecutionProvider_" $1; function_ = "BuildKernelCreateInfo<" tag ">"
          print "class " tag "; static const char code" NR "[10000] = {" NR "};"
          print "template <> const char *" function_ "() { return code" NR "; }"
          if ($2 >= least) rows = rows function_ "," }
        END { print "static const char *(*const table[])() = {" rows "}; }"
              print "extern \"C\" __attribute__((visibility(\"default\")))"
              print "const char *OrtGetApiBase(int i) { return onnxruntime::table[i](); }" }' kernels |
        c++ -x c++ - -O1 -shared -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections -o "$1"
}
build full.so 0
build reduced.so 1
sizeprof reduce full.so --model ops.config -o out >/dev/null
breakdown reduced.so section
measured=$(jq .ship_bytes out.json)
expect_between "$(jq .predicted_ship_bytes out/plan.json)" $((measured - 600)) $((measured + 600)) "the prediction"
expect_json out/plan.json '[.target, .cpu != "any", .drop]' '["onnxruntime",true,["Softmax"]]'

echo 'ai.onnx;11;Softmax,Constant,HardSwish' >old.config
expect_status 1 sizeprof reduce full.so --model old.config -o out
expect_text stderr "lacks Softmax at opset 11"
expect_json out/plan.json .missing '["Softmax"]'
