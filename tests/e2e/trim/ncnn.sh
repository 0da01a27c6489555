#!/usr/bin/env bash
# A trimmed ncnn loses the layers that no model names, but not those that its exported functions create.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
layers=(Cast Input Interp LSTM Packing ReLU)
{
    echo '#include <string.h>'
    echo 'namespace ncnn {'
    for layer in "${layers[@]}"; do
        echo "static const char *${layer}_layer_creator() { return \"made $layer\"; }"
    done
    echo 'static const struct { const char *name, *(*creator)(); } registry[] = {'
    for layer in "${layers[@]}"; do echo "{\"$layer\", ${layer}_layer_creator},"; done
    echo '};
    const char *create_layer(const char *name) {
        for (auto &row : registry)
            if (!strcmp(row.name, name)) return row.creator ? row.creator() : 0;
        return 0;
    }
    int resize_bilinear() { return strlen(create_layer("Interp")); } }'
} | c++ -shared -fPIC -x c++ -o full.so -
printf '7767517\n2 2\nInput in 0 1 a\nReLU r 1 1 a b\n' >net.param
sizeprof trim full.so --model net.param -o libsmall.so --format json >trim.json

cat >main.cc <<'C'
#include <stdio.h>
namespace ncnn { const char *create_layer(const char *); int resize_bilinear(); }
int main() { printf("%s %d %d", ncnn::create_layer("ReLU"), !ncnn::create_layer("LSTM"), ncnn::resize_bilinear()); }
C
c++ main.cc ./libsmall.so -o main
expect_equal "$(./main)" "made ReLU 1 11" "what the copy answers"
expect_json trim.json .dropped_ops '["LSTM"]'
