#!/usr/bin/env bash
# build makes, measures and verifies libinfer, also after a build that failed and one that was stopped.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"

cp -r "$ROOT/runtime" 'my source'
# Its compiler can be told to hang, so that the test need not race it.
cat >compile <<END
#!/bin/sh
case "\$*" in *ops/pool.c*) [ ! -e "$PWD/hang" ] || { echo \$\$ >"$PWD/hanging"; exec sleep 600; } ;; esac
exec "\$@"
END
chmod +x compile
arguments=(-G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_C_COMPILER_LAUNCHER="$PWD/compile")
sizeprof reduce --target infer --model "$CNN" -o 'my plan' >/dev/null

# A mistyped argument is not held against the next run.
expect_status 2 sizeprof build 'my plan' 'my source' -- -DCMAKE_C_FLAGS=-fmistyped
expect_text stderr "is not able to compile"

touch hang
sizeprof build 'my plan' 'my source' -- "${arguments[@]}" 2>first.log &
until [ -s hanging ]; do
    kill -0 $! || fail "$(cat first.log)"
    sleep 0.1
done
expect_status 2 sizeprof build 'my plan' 'my source'
expect_text stderr "another sizeprof is building"
kill $!
status=0
wait $! || status=$?
expect_equal $status 143 "exit status after SIGTERM"
if grep -qs "^State:.[RS]" "/proc/$(cat hanging)/status"; then fail "a compiler outlived the build"; fi
rm hang

echo '#error out of order' >>'my source/ops/view.c'
expect_status 2 sizeprof build 'my plan' 'my source'
expect_text stderr "error: #error out of order"
expect_text stderr "earlier runs' arguments still hold"
expect_text 'my plan/sizeprof-build.log' "out of order"
cp "$ROOT/runtime/ops/view.c" 'my source/ops'

expect_status 0 sizeprof build 'my plan' 'my source' --format json
expect_no_text 'my plan/sizeprof-build.log' control_flow/if.c.o # That was compiled before the stop.
expect_json stdout '[.predicted_ship_bytes, .models[].status]' '[null,"not run"]'
expect_text stderr "not verified"

# The same objects make the full library.
cmake 'my plan/build' -U 'INFER_*' >/dev/null && cmake --build 'my plan/build' >/dev/null
cp 'my plan/build/lib/libinfer.so' full.so
sizeprof reduce full.so --model "$CNN" -o 'my plan' >/dev/null
expect_status 0 sizeprof build 'my plan' 'my source' --format json
expect_json stdout '[.artifact, .models[].status, has("misses")]' "[\"$PWD/my plan/build/lib/libinfer.so\",\"same\",false]"
expect_json stdout .measured_ship_bytes "$(sizeprof 'my plan/build/lib/libinfer.so' --by section --format json | jq .ship_bytes)"

expect_status 1 sizeprof build 'my plan' 'my source' --model "$TESTS/models/control_flow/model.onnx" --format json
expect_json stdout '.models[0] | [.status, (.detail | contains("lacks the op"))]' '["failed",true]'

# A prediction for one system says nothing of another.
cp 'my plan/plan.json' linux.json
jq '.library.platform |= sub("linux"; "android")' linux.json >'my plan/plan.json'
expect_status 0 sizeprof build 'my plan' 'my source' --format json
expect_json stdout .predicted_ship_bytes null
expect_text stderr "the plan is for android, and this build is for linux"
cp linux.json 'my plan/plan.json'

# 100,000 bytes that the plan knew nothing of, in a module of known name.
echo 'static const char ballast[100000] = {1}; __attribute__((constructor)) static void hold(void) { const char *volatile p = ballast; (void)p; }' >>'my source/gemm/float32.c'
expect_status 0 sizeprof build 'my plan' 'my source' --format json
expect_json stdout '.misses[0] | (.measured_ship_bytes - .predicted_ship_bytes) / 1000 | floor' 100
