#!/usr/bin/env bash
# The manual's links lead somewhere, and it agrees with --help on the flags.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

anchors_of() { sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

for page in "$ROOT"/{README,CHANGELOG,frameworks/README,runtime/README}.md "$ROOT"/docs/*.md; do
    while IFS='#' read -r path anchor; do
        target=${page%/*}/${path:-${page##*/}}
        [ -e "$target" ] || fail "$page links to $path, which is not there"
        [ -z "$anchor" ] || grep -qxF -e "$anchor" <(anchors_of "$target") || fail "$page: $target has no heading #$anchor"
    done < <(awk '/^```/ { code = !code } !code' "$page" | grep -oP '\]\((?!https?:)\K[^)]+')
done

for command in $(sizeprof --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p') ""; do
    sizeprof ${command:+"$command"} --help
done | grep -oP '^ +(-., )?\K--[a-z-]+' | sort -u >flags
cat "$ROOT"/README.md "$ROOT"/docs/*.md >manual
while read -r flag; do
    grep -qE -e "$flag([^a-z-]|$)" manual || fail "the manual lacks $flag"
done <flags

# What follows a lone "--" is for CMake.
sed 's/ -- .*//' manual | tr '`' '\n' | grep -oP '^(. )?sizeprof \K[^#]*' | grep -oP ' \K--[a-z-]+' | sort -u >used
expect_between "$(wc -l <used)" 10 100 "flags in examples"
expect_equal "$(comm -13 flags used)" "" "flags that only the manual has"
