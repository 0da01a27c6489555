# shellcheck shell=bash
# An op owns its kernel, its helpers and its row of the table: what a rebuild without it saves.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
#define TABLE(name, size) static const char name[size] = {1}
TABLE(conv_weights, 8192); TABLE(relu_weights, 4096); TABLE(both_weights, 2048); TABLE(core_weights, 1024);
TABLE(quantized_weights, 512); TABLE(extra_weights, 16384);
#define OWN __attribute__((noinline)) static int
OWN gemm_small(int i) { return both_weights[i]; }
OWN make_Conv_f32(int i) { return conv_weights[i] + gemm_small(i); }
OWN make_Conv_i8(int i) { return quantized_weights[i] + make_Conv_f32(i); }
OWN make_Relu_f32(int i) { return relu_weights[i] + gemm_small(i); }
OWN make_Abs_f32(int i) { return -i; }
static const struct { const char *name; long version; int (*make)(int); } table[] = {
    {"Absolute", 1, make_Abs_f32},
#ifndef NO_CONV
    {"Convolution", 1, make_Conv_f32}, {"Convolution", 2, make_Conv_i8},
#endif
    {"Rectifier", 1, make_Relu_f32},
};
int read_header(int);
int my_api_run(int op, int i) { return table[op].make(i) + *table[op].name + core_weights[i] + read_header(i); }
int debug_dump(int i) { return extra_weights[i]; }
C
mkdir io && echo '__attribute__((visibility("hidden"))) int read_header(int i) { return i * i; }' >io/read.c
cat >rules.json <<'JSON'
{"name": "mine", "roots": ["my_api_*"], "registrations": [{"symbol": "^make_(?<op>\\w+)_(?<type>f32|i8)$"}],
 "modules": [{"name": "blas", "symbol": "^gemm_"}, {"name": "io", "source": "*/io/*"}]}
JSON
flags=(-g -O1 -w -shared -fPIC -ffunction-sections -fdata-sections "-Wl,--gc-sections" lib.c io/read.c)
cc "${flags[@]}" -o full.so
cc "${flags[@]}" -o less.so -DNO_CONV

breakdown less.so op --rules rules.json
less=$(row ship)
breakdown full.so op,kind --rules rules.json
saved=$(($(row ship) - less))
expect_between "$(row ship Conv)" $((saved - 48)) $((saved + 48)) "Conv against a rebuild"
expect_equal "$(row ship Conv relocations)" 96 "two rows with two pointers each"
expect_between "$(row ship '[shared by ops]' constants)" 2048 2080
expect_between "$(row ship '[core]' constants)" 1024 1100
expect_between "$(row ship '[unreachable]' constants)" 16384 16420

breakdown full.so op,section --rules rules.json
expect_equal "$(row ship Conv .data.rel.ro)" 48 "two rows of 24 bytes"

# The int8 kernel calls the float32 one, so that is needed for both types.
breakdown full.so op,type,kind --rules rules.json
expect_between "$(row ship Conv int8 constants)" 512 560
expect_between "$(row ship Conv '[shared by types]' constants)" 8192 8260
expect_between "$(row ship Relu float32 constants)" 4096 4150

# A type takes its rows of the table with it.
sizeprof why full.so type=int8 --rules rules.json --format json >why.json
expect_json why.json .retained_ship_bytes "$(row ship Conv int8)"

breakdown full.so module,symbol --rules rules.json
expect_json out.json '[.rows[] | select(.name == "blas").rows[].name]' '["gemm_small"]'
expect_between "$(row ship io read_header)" 4 100

# --api wins over the rules' roots.
breakdown full.so op,kind --rules rules.json --api 'my_api_*' --api 'debug_*'
expect_equal "$(row ship '[unreachable]' constants)" 0
expect_status 2 sizeprof full.so --by op --api 'no_such_*'
expect_text stderr "--api 'no_such_*' matches no export"
