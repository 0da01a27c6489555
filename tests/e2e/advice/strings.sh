#!/usr/bin/env bash
# The paths from __FILE__ and the signatures from __PRETTY_FUNCTION__ shrink as advised.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

folder=/home/builder/workspace/a-long-name-for-the-project/checkout/third_party/engine/src
{
    echo 'void report(const char *, const char *, const char *);'
    echo 'namespace engine { template <class T> struct Tensor {}; }'
    repeat 300 "#line 1 \"$folder/kernel_@.cc\"
        template <class T> void step_@(engine::Tensor<T> *, const engine::Tensor<unsigned long> &) {
            report(__FILE__, __PRETTY_FUNCTION__, \"engine::rank(input_@) == engine::rank(output)\"); }
        template void step_@(engine::Tensor<float> *, const engine::Tensor<unsigned long> &);"
} >lib.cc
g++ -O1 -fPIC -shared lib.cc -o long.so
for id in file-strings function-strings; do
    advise long.so
    with_advice $id g++ -O1 -fPIC -shared lib.cc -o short.so
    expect_saving $id long.so short.so
done
