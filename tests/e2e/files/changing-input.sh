#!/usr/bin/env bash
# An input that is written to while it is read gives a message, and neither a crash nor an answer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int f(void) { return 1; }' | cc -shared -fPIC -x c - -o whole.so
touch -d yesterday whole.so
# sizeprof has the library mapped while it waits for the rules, which come after the change.
during() { # COMMAND
    cp -p whole.so lib.so
    rm -f pipe
    mkfifo pipe
    { eval "$1" && cat rules.json; } >pipe &
    sizeprof lib.so --by symbol --rules pipe
}
echo '{"name": "mine"}' >rules.json
for change in 'truncate -s 0 lib.so' 'cp whole.so lib.so' 'echo >>lib.so'; do
    expect_status 2 during "$change"
    expect_equal "$(cat stdout stderr)" \
        "sizeprof: lib.so: changed while it was being read; run this again once it is complete"
done
# A linker renames the new file over the old, which stays whole.
expect_status 0 during 'cp whole.so new.so && mv new.so lib.so'
