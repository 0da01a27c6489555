# shellcheck shell=bash
# A reading is trusted or not by what the file shows, and a bad one gives no op rows and no prediction.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >kernels.h <<'C'
void say(const char *);
#define OWN __attribute__((noinline)) static int
OWN define(const char *provider) { say(provider); return 0; }
OWN placeholder(int i) { return i; }
#define BODY(op, name) static const char op##_weights[4096] = {1}; \
    OWN op##_run(int i) { return op##_weights[i]; } \
    OWN op(int i) { say(name); define("CPUExecutionProvider"); return op##_run(i); }
#define KERNEL(op) BODY(op, #op)
// The name is stored by an instruction, as compilers do with short ones.
#define STORED(op) BODY(op, (const char *)&(int){0x766944})
// The name is known only when the library runs.
#define NAMELESS(op) BODY(op, name_of(i))
const char *name_of(int);
#define TABLE(name, ...) static int (*const name[])(int) = {placeholder, __VA_ARGS__};
C
build() { { echo '#include "kernels.h"'; cat; } | cc -O1 -w -shared -fPIC -s -I. -x c - -o "$1"; }
reduce() { # STATUS LIBRARY OPS
    echo "ai.onnx;17;$3" >ops.config
    expect_status "$1" sizeprof reduce "$2" --model ops.config --level disable -o plan
}

# Few ops are no fault. One table has a single kernel, and the loop over another was unrolled.
build reduced.so <<'C'
KERNEL(Conv) KERNEL(Relu) KERNEL(Softmax) KERNEL(Sigmoid)
TABLE(first, Conv, Relu) TABLE(second, Softmax)
int OrtGetApiBase(int i) { return first[i](i) + second[i](i) + Sigmoid(i); }
C
breakdown reduced.so op 2>stderr
expect_json out.json .confidence '{"references":"exact","op":"estimated","type":"unknown","module":"estimated"}'
expect_between "$(row ship Softmax)" 4096 4400
reduce 0 reduced.so Conv
expect_between $(($(jq '.ship_bytes - .predicted_ship_bytes' plan/plan.json))) 8192 8800 "the saving"
reduce 1 reduced.so Conv,Tanh
expect_text stderr "lacks Tanh"
reduce 0 reduced.so Conv,Sigmoid
expect_text stderr "Sigmoid was not seen"

build stored.so <<'C'
KERNEL(Conv) KERNEL(Relu) KERNEL(Softmax) STORED(Div)
TABLE(table, Conv, Relu, Softmax, Div)
int OrtGetApiBase(int i) { return table[i](i); }
C
breakdown stored.so op 2>stderr
expect_between "$(row ship Div)" 4096 4400

build misread.so <<'C'
KERNEL(Conv) KERNEL(Relu) KERNEL(Softmax) NAMELESS(Div)
TABLE(table, Conv, Relu, Softmax, Div)
int OrtGetApiBase(int i) { return table[i](i); }
C
breakdown misread.so op 2>stderr
expect_json out.json .confidence.op unknown
expect_json out.json '[.rows[].name | select(startswith("[") | not), select(. == "[core]")]' '[]'
expect_between "$(row ship '[ops unknown]')" 16384 20000
sizeprof misread.so 2>stderr | tr '\n' ' ' >overview
expect_text overview "ops are unknown, since the names of 1 of its 4 kernels"
reduce 0 misread.so Conv,Div
expect_json plan/plan.json '[.predicted_ship_bytes, .confidence.op]' '[null,"unknown"]'
grep -q 'Conv,Div' plan/*.config
expect_status 2 sizeprof diff reduced.so misread.so --by op

# One string that every kernel mentions must not pass for the name of each.
{
    seq -f 'BODY(Op%g, "Attribute")' 200
    echo "TABLE(table, $(seq -s, -f 'Op%g' 200)) int OrtGetApiBase(int i) { return table[i](i); }"
} | build one_name.so
breakdown one_name.so op 2>stderr
expect_json out.json .confidence.op unknown

# In an object of one section, the core's neighbours hold every kernel's code.
cat >whole.c <<'C'
#include "kernels.h"
KERNEL(Conv) KERNEL(Relu) TABLE(table, Conv, Relu)
int run(int i) { return table[i](i); }
C
echo '{"registrations": [{"symbol": "^(?<op>Conv|Relu)$"}]}' >rules.json
cc -O0 -w -c -ffunction-sections -fdata-sections whole.c -o parts.o
echo 'SECTIONS { .text : { *(.text*) } }' >merge.ld
ld -r -T merge.ld parts.o -o whole.o
breakdown parts.o op --rules rules.json
expect_json out.json .confidence '{"references":"exact","op":"exact","type":"exact","module":"exact"}'
expect_between "$(row ship Conv)" 4096 4500
breakdown whole.o op --rules rules.json 2>stderr
expect_json out.json .confidence.op unknown
expect_text stderr "shares its sections"

echo '{"budgets": [{"max": "1 MiB"}]}' >budget.json
for command in "reduced.so" "reduced.so --by section" "why reduced.so op=Conv" "advise reduced.so" "ops ops.config" \
    "diff reduced.so reduced.so" "check reduced.so --budget budget.json" "reduce --model ops.config -o plan"; do
    # shellcheck disable=SC2086 # The words are the arguments.
    sizeprof $command --format json >out.json 2>stderr
    expect_json out.json '.confidence | keys_unsorted' '["references","op","type","module"]'
done
