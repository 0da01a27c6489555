#!/usr/bin/env bash
# A ban fails under each spelling of a name, is refused for a near miss, and passes for another name.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >ops.c <<'C'
static int make_ml_TreeEnsemble(int x) { return x + 1; }
static int make_onnx_Conv(int x) { return x * 3; }
static int make_onnx_Relu(int x) { return x * 5; }
static int (*const table[])(int) = {make_ml_TreeEnsemble, make_onnx_Conv, make_onnx_Relu};
int api_run(int op, int x) { return table[op](x); }
int selftest_impl(int x) { return x * 9; }
int run_selftest(int) __attribute__((alias("selftest_impl")));
int my_calloc8(void) { return 8; }
C
echo 'int train(int x) { return x * x; } namespace net { namespace deep { int fit(int x) { return x + 7; } } }' >optimizer.cc
echo 'namespace lib { inline namespace __1 { int sort(int x) { return x; } } }' >>optimizer.cc
cc -fPIC -c ops.c
c++ -fPIC -c optimizer.cc -o optimizer.cc.o
ar rc libtrainer.a optimizer.cc.o
cc -shared ops.o -Wl,-Map=a.map,--whole-archive libtrainer.a -Wl,--no-whole-archive -o a.so
cat >rules.json <<'J'
{"name": "mine", "default_domain": "ai.onnx", "domains": {"ml": "ai.onnx.ml", "onnx": ""},
 "registrations": [{"symbol": "^make_(?<domain>ml|onnx)_(?<op>\\w+)$"}]}
J
while read -r -a words; do
    echo "{\"budgets\": [{\"${words[1]}\": \"${words[2]}\", \"max\": 0}]}" >budget.json
    (expect_status "${words[0]}" sizeprof check a.so --rules rules.json --budget budget.json "${words[@]:3}") ||
        fail "${words[*]}"
done <<'CASES'
1 op ai.onnx.ml:TreeEnsemble
1 op ai.onnx.ml.TreeEnsemble
1 op TreeEnsemble
1 op Tree*
1 op ai.onnx:Conv
2 op Cnov
2 op conv
2 op TreeEnsamble
2 op com.microsoft:TreeEnsemble
0 op Gelu
0 op com.microsoft:*
1 module libtrainer.a --map a.map
1 module libtrainer --map a.map
1 module trainer --map a.map
1 module build/libtrainer.a --map a.map
2 module libtrainer.a
2 module libtrianer.a --map a.map
2 module trainer.lib --map a.map
0 module libdataset.a --map a.map
1 object optimizer.cc.o --map a.map
1 object optimizer.o --map a.map
2 object optimizer.o
1 symbol _Z5traini
1 symbol __Z5traini
1 symbol selftest_impl
1 symbol run_selftest
2 symbol fit
1 symbol ::net::deep::fit
1 symbol lib::sort
1 symbol lib::so*
2 symbol net::fit
2 symbol net.deep.fit
2 symbol net::deep::fit(int32_t)
2 symbol net::deep
0 symbol trainer::fit
2 symbol *_selftset
2 symbol nte::*
0 symbol my_calloc4
0 symbol *rest*
1 namespace net
CASES
