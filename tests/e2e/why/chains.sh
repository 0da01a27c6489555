#!/usr/bin/env bash
# why gives the shortest chain, and what only the subject pulls in.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >lib.c <<'C'
#define LOCAL __attribute__((noinline, visibility("hidden")))
LOCAL int only(int x) { static const char own[5000] = {1}; return own[x]; }
LOCAL int common(int x) { static const char shared[7000] = {1}; return shared[x]; }
LOCAL int subject(int x) { return only(x) + common(x); }
LOCAL int middle(int x) { return subject(x) + 1; }
int far(int x) { return middle(x) + common(x); }
int near(int x) { return subject(x) + 2; }
LOCAL int orphan(int x) { return x; }
C
sed -i 's/((noinline, /((/' lib.c
gcc -O0 -fPIC -shared lib.c -o lib.so
sizeprof why lib.so symbol=subject --format json >why.json
expect_json why.json .chains '[["near","subject"],["far","middle","subject"]]'
expect_json why.json .root_kinds '["export","export"]'
expect_between "$(jq .retained_ship_bytes why.json)" 5000 5250 "its own table and not the shared one"
sizeprof why lib.so symbol=subject -n 1 >text
expect_text text 'more chains'
expect_text text 'export: near'
sizeprof why lib.so symbol=subject -n 1 --format csv >text
expect_equal "$(cut -d , -f 1,2,5 text | xargs)" "chain,role,symbol 1,export,near 1,,subject"
sizeprof why lib.so symbol=orphan >text
expect_text text 'No root reaches it'
expect_status 2 sizeprof why lib.so symbol=subjekt
expect_text stderr "did you mean 'subject'"
expect_status 2 sizeprof why lib.so subject
expect_text stderr 'DIM=NAME'

# Thread-local data is a root, but no entry point.
echo 'static __thread int cell = 1; int get(void) { return cell++; }' | gcc -fPIC -shared -x c - -o tls.so
sizeprof why tls.so symbol=cell --format json >why.json
expect_json why.json '.root_kinds[0]' 'always loaded'
