#!/usr/bin/env bash
# ARM's unwinder refers to the C++ runtime weakly, so the runtime's initializers leave with its last real user.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >unwinder.c <<'C'
__attribute__((weak)) int __cxa_type_match(int);
int unwind(int i) { return __cxa_type_match ? __cxa_type_match(i) : 0; }
int unwinder_version(void) { return 1; }
C
cat >runtime.c <<'C'
static const volatile char pool[20000] = {1};
__attribute__((constructor)) static void start(void) { (void)pool[0]; }
int __cxa_type_match(int i) { return i; }
C
echo 'int unwind(int), __cxa_type_match(int); int train(int i) { return unwind(i) + __cxa_type_match(i); }' >trainer.c
echo 'int unwinder_version(void), train(int); int api(int i) { return unwinder_version() + TRAIN; }' >api.c
echo '{ global: api; local: *; };' >exports.txt
flags=(-O1 -fPIC -ffunction-sections -fdata-sections)
for name in trainer unwinder runtime; do
    cc "${flags[@]}" -c $name.c
    ar rc lib$name.a $name.o
done
link() { cc "${flags[@]}" -shared api.c lib{trainer,unwinder,runtime}.a -Wl,--gc-sections,--version-script=exports.txt "$@"; }
link '-DTRAIN=train(i)' -o full.so -Wl,-Map=full.map
link -DTRAIN=0 -o lean.so
shipped() { sizeprof "$1" --by section --format json | jq .ship_bytes; }
saved=$(($(shipped full.so) - $(shipped lean.so)))
expect_between $saved 20000 21000 "what a relink saves"
sizeprof why full.so module=libtrainer.a --map full.map --format json >why.json
expect_between "$(jq .retained_ship_bytes why.json)" $((saved - 200)) $((saved + 200)) "retained"
