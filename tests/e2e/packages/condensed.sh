#!/usr/bin/env bash
# A package's binaries lose their graphs as they are read. No answer differs from that of its saved report,
# whose binaries stay whole.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/trim/lib.sh
. "$TESTS/trim/lib.sh"

mkdir -p {old,new}/app saved/{old,new}
compile_toy -g
link_toy -g
cp full/libtoy.so old/app && cp full/libtoy.so new/app
strip full/libtoy.so -o new/app/libstripped.so
cat >more.cc <<'END'
template <class T> T twice(T x) { return x + x; }
static inline __attribute__((always_inline)) int triple(int x) { return 3 * x; }
extern "C" int get(int x) { return twice(x) + twice<long>(x) + triple(x); }
extern "C" int get_too(int) __attribute__((alias("get")));
static char cell;
#define TEN(x) x, x, x, x, x, x, x, x, x, x
char *pointers[] = {TEN(TEN(TEN(&cell))), MORE};
END
c++ -g -shared -fPIC -DMORE= more.cc -o old/app/libmore.so
c++ -g -shared -fPIC -DMORE='TEN(TEN(TEN(&cell)))' more.cc -o new/app/libmore.so
for side in old new; do sizeprof save $side/app -o saved/$side/app; done

expect_same() { # ARGUMENT...
    local folder
    for folder in . saved; do
        (cd $folder && sizeprof "$@" --rules "$TESTS/trim/rules.json" || echo "status $?") >$folder/answer 2>&1
    done
    diff answer saved/answer || fail "sizeprof $*"
}
expect_same new/app
expect_text answer 'could go'
for by in op,type module,kind symbol template,namespace source,inline section,arch object,segment; do
    expect_same new/app --by $by -n 0 --format json
done
for filter in symbol=get_too symbol=_Z5twiceIlET_S0_ template=twice inline=triple; do
    expect_same new/app --by binary,kind --filter $filter
    expect_text answer libmore.so
done
expect_same new/app --filter symbol=get_tooo
expect_text answer 'did you mean'
expect_same diff old/app new/app
expect_text answer binary=libmore.so
expect_same diff old/app new/app --binary libmore.so --binary libtoy.so --by symbol
expect_text answer pointers
echo '{"budgets": [{"max_growth": 0}, {"op": "*", "max": 1}, {"op": "Absent", "max": 0}]}' >budget.json
expect_same check new/app --budget "$PWD/budget.json" --baseline old/app
expect_text answer 'status '

# Among several inputs, the one binary that is picked has a whole overview.
expect_status 0 sizeprof old/app new/app --binary old/app/libmore.so
expect_text stdout KINDS
