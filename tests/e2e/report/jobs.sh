#!/usr/bin/env bash
# The output is the same for every number of jobs. CI also runs this under ThreadSanitizer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo '#include <regex>
bool matches(const char *text) { return std::regex_match(text, std::regex("a+")); }' >lib.cc
g++ -O0 -g -fPIC -shared lib.cc -static-libstdc++ -o lib.so
for file in lib.so "$(g++ -print-file-name=libsupc++.a)" report.jsonl; do
    [ "$file" != report.jsonl ] || sizeprof save lib.so -o report.jsonl
    for jobs in 1 2 7; do
        sizeprof "$file" --by op,type,module,symbol,source,inline -n 0 --format csv --jobs $jobs >"$jobs.csv"
        sizeprof save "$file" --jobs $jobs -o "$jobs.jsonl"
        cmp 1.csv "$jobs.csv"
        cmp 1.jsonl "$jobs.jsonl"
    done
done
