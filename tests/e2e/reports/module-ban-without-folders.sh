# shellcheck shell=bash
# A ban on a module that is named for a folder does not pass once the folders are out of sight.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
mkdir training serving
echo 'namespace net { int fit(int i) { return i * 3; } }' >training/fit.cc
echo 'namespace net { int run(int i) { return i + 1; } }' >serving/run.cc
c++ -g -shared -fPIC training/fit.cc serving/run.cc -o debug.so
c++ -shared -fPIC training/fit.cc serving/run.cc -o plain.so
strip -g debug.so -o symbols.so
c++ -g -shared -fPIC serving/run.cc -o clean.so
echo '{"budgets": [{"module": "training", "max": 0}]}' >ban.json
expect_status 1 sizeprof check debug.so --budget ban.json
expect_status 0 sizeprof check clean.so --budget ban.json
expect_status 2 sizeprof check symbols.so --budget ban.json
expect_status 2 sizeprof check plain.so --budget ban.json
expect_status 1 sizeprof check symbols.so --debug-file debug.so --budget ban.json
echo '{"budgets": [{"namespace": "training", "max": 0}]}' >namespace.json
expect_status 0 sizeprof check symbols.so --budget namespace.json

# Nor do the limits of a first budget, though they outlive a module that is really gone.
sizeprof check debug.so --init --budget first.json >/dev/null
expect_status 2 sizeprof check symbols.so --budget first.json
expect_status 0 sizeprof check clean.so --budget first.json
