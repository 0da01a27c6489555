# shellcheck shell=bash
# A look-up that the compiler folded into a call still counts for its op. If it inlined the kernel, ops are unknown.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
#define LAYER(name) \
    __attribute__((INLINING)) static int name(int i) { static const volatile char w[4096] = #name "!"; return w[i]; }
LAYER(conv) LAYER(crop) LAYER(pool)
static const struct { const char *name; int (*create)(int); } layers[] = {
    {"Convolution", conv}, {"Crop", crop}, {"Pooling", pool}};
const void *layer(int i) { return &layers[i]; }
int pad(int i) { return layers[INDEX].create(i) + 1; }
C
cc -O2 -s -shared -fPIC -DINLINING=noinline -DINDEX=i lib.c -o looked-up.so
cc -O2 -s -shared -fPIC -DINLINING=noinline -DINDEX=0 lib.c -o folded.so
cc -O2 -s -shared -fPIC -DINLINING=unused -DINDEX=0 lib.c -o inlined.so
breakdown looked-up.so op --rules ncnn 2>stderr
expect_between "$(row ship Convolution)" 4096 4400
confidence=$(jq -c .confidence out.json)
breakdown folded.so op --rules ncnn 2>stderr
expect_between "$(row ship Convolution)" 4096 4400
breakdown inlined.so op --rules ncnn 2>stderr
expect_json out.json .confidence.op unknown
expect_text stderr "1 of its 3 kernels without their table"

# Asking for less does not change the verdict.
breakdown looked-up.so section --rules ncnn
expect_json out.json .confidence "$confidence"
