#!/usr/bin/env bash
# Whatever the smaller library does to its process, the answer is "failed".
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"

faulty aborts 'fputs("last words\n", stderr), abort()'
expect_verdict failed 'crashed (Aborted), after "last words"' "$LIBINFER" aborts.so --model "$CNN"
expect_verdict "not run" "the original crashed" aborts.so "$LIBINFER" --model "$CNN"

faulty exits '_exit(0)'
expect_verdict failed "ended the process" "$LIBINFER" exits.so --model "$CNN"

faulty late 'atexit(abort)'
expect_verdict failed crashed "$LIBINFER" late.so --model "$CNN"

faulty refuses 'status = INFER_UNSUPPORTED, sprintf(error->text, "no such op")'
expect_verdict failed "says: no such op" "$LIBINFER" refuses.so --model "$CNN"

echo 'int absent(void); int f(void) { return absent(); }' | cc -shared -fPIC -x c -o unloadable.so -
expect_verdict failed "undefined symbol: absent" "$LIBINFER" unloadable.so --model "$CNN"

faulty hangs 'for (;;) pause()'
expect_verdict "not run" "did not finish in 1 s" hangs.so aborts.so --model "$CNN" --timeout 1
