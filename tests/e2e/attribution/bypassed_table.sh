# shellcheck shell=bash
# Ops are unknown where the compiler has replaced lookups in their table with the kernels themselves.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
#define LAYER(name) \
    __attribute__((noinline)) static int name(int i) { static const volatile char w[4096] = #name "!"; return w[i]; }
LAYER(conv) LAYER(crop) LAYER(pool)
static const struct { const char *name; int (*create)(int); } layers[] = {
    {"Convolution", conv}, {"Crop", crop}, {"Pooling", pool}};
const void *layer(int i) { return &layers[i]; }
int pad(int i) { return layers[INDEX].create(i) + 1; }
C
cc -O2 -s -shared -fPIC -DINDEX=i lib.c -o looked-up.so
cc -O2 -s -shared -fPIC -DINDEX=0 lib.c -o folded.so
breakdown looked-up.so op --rules ncnn 2>stderr
expect_between "$(row ship Convolution)" 4096 4400
confidence=$(jq -c .confidence out.json)
breakdown folded.so op --rules ncnn 2>stderr
expect_json out.json .confidence.op unknown
expect_text stderr "1 of its 3 kernels without their table"

# Asking for less does not change the verdict.
breakdown looked-up.so section --rules ncnn
expect_json out.json .confidence "$confidence"
