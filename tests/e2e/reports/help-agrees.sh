#!/usr/bin/env bash
# For each command, --help, the man page and both shells' completion have the same flags.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
generated=$BUILD/cli/sizeprof
[ -e "$generated.1" ] || skip "the man page is not built"
# shellcheck source=/dev/null
. "$generated.bash"

# Each of these prints a command's flags. "" is the breakdown.
in_help() {
    sizeprof ${1:+"$1"} --help | sed -n '/^Flags:/,/^$/p' | grep -oP '^  (-., |    )--[a-z-]+' | grep -oP -e '-[a-z-]+'
}

in_man_page() {
    sed 's/\\-/-/g' "$generated.1" | awk -v name="${1:-FILE...}" '
        previous == ".SS" { inside = $2 == name }
        /^\.SH/ { inside = 0 }
        inside && previous == ".B"
        { previous = $0 }' | grep -oP '^ *(-., )?--[a-z-]+' | grep -oP -e '-[a-z-]+'
    [ -n "$1" ] || grep -xF 'sizeprof \-\-version' "$generated.1" | sed 's/.* //; s/\\//g'
}

in_zsh() {
    sed -n "/^    ${1:-\\*})/,/;;/p" "$generated.zsh" | grep -oP "^ +'\\*?\\K-[a-z-]+"
}

in_bash() {
    COMP_WORDS=(sizeprof "${1:-lib.so}" --) COMP_CWORD=2
    _sizeprof
    printf '%s\n' "${COMPREPLY[@]}"
}

for command in $(sizeprof --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p') ""; do
    in_help "$command" | sort >flags
    expect_between "$(wc -l <flags)" 5 100 "flags of '$command'"
    expect_equal "$(in_man_page "$command" | sort)" "$(cat flags)" "flags of '$command' in the man page"
    expect_equal "$(in_zsh "$command" | sort)" "$(cat flags)" "flags of '$command' in zsh"
    expect_equal "$(in_bash "$command" | sort)" "$(grep '^--' flags)" "flags of '$command' in bash"
done

# Only a path is completed with file names.
expect_equal "$(grep -oP ':\K[a-z-]+(?=:_files)' "$generated.zsh" | sort -u | xargs)" \
    "baseline budget cmake-cache debug-file file input libs map model original output rules"
