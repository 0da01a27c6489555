#!/usr/bin/env bash
# reduce replaces an earlier plan whole or not at all, and no file of the user's.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int api_run(void) { return 1; }' | cc -shared -fPIC -x c - -o a.so
echo 'ai.onnx;17;Conv,Relu' >old.txt
echo 'ai.onnx;17;Softmax' >new.txt
plan() { sizeprof reduce --model "$1" --target onnxruntime --cpu arm -o "$2"; }
crop() { sizeprof reduce a.so --api 'api_*' -o "$1"; }

for name in build.sh plan.json required_operators.config; do
    mkdir "own-$name"
    echo '{"mine": true}' >"own-$name/$name"
    expect_status 2 plan old.txt "own-$name"
    expect_text stderr "own-$name/$name: is not part of an earlier plan"
    expect_equal "$(ls -A "own-$name") $(cat "own-$name/$name")" "$name {\"mine\": true}"
done

# A limit on file size stands in for a disk that fills up.
plan old.txt out >/dev/null
echo notes >out/notes.txt
cp -r out before
(ulimit -f 1 && expect_status 2 plan new.txt out)
diff -r before out

sed -i 's/$/\r/' out/onnxruntime.cmake
expect_status 0 plan new.txt out
expect_text out/required_operators.config Softmax
expect_json out/plan.json '.files["build.sh"]' "$(sha256sum <out/build.sh | cut -d' ' -f1)"

echo 'echo my own step' >>out/build.sh
expect_status 2 plan old.txt out
expect_text stderr 'out/build.sh: has been edited'
# Another target removes the earlier plan's files, but for the edited one.
expect_status 0 crop out
expect_equal "$(cd out && echo *)" "build.sh exports.map modules.cmake notes.txt plan.json"

# A plan of release 1.0 has no list of its files.
cp -r "$TESTS/stored/plan-1.0" released
cp -r released mixed
cp -r released edited
touch -d '1 hour ago' edited/*
echo 'echo my own step' >>edited/build.sh
expect_status 2 plan new.txt edited
expect_text stderr 'edited/build.sh: has been edited'
cp released/build.sh released/copy.sh
expect_status 0 plan new.txt released
expect_text released/required_operators.config Softmax
echo 'echo my own build script' >mixed/build.sh
expect_status 2 plan new.txt mixed
expect_status 0 crop mixed
expect_equal "$(cd mixed && echo *)" "build.sh exports.map modules.cmake plan.json"
[ -e released/copy.sh ] || fail "the user's copy is gone"

expect_status 2 plan released/required_operators.config released
expect_text stderr 'is an input'
expect_status 2 crop -
[ ! -e ./- ] || fail "there is a folder named -"
