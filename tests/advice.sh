# shellcheck shell=bash
# Sourced by the tests of advice, after lib.sh.

advise() { # FILE [FLAG...]
    sizeprof advise "$@" --format json >advice.json
    expect_json advice.json '[.advice[].saves_bytes // -1] | . == (sort | reverse)' true
}

# Prints a field of one piece of advice in ./advice.json, or nothing.
advised() { # ID FIELD
    jq -r --arg id "$1" --arg field "$2" '.advice[] | select(.id == $id)[$field] // empty' advice.json
}

expect_no_advice() { # ID FILE [FLAG...]
    advise "${@:2}"
    expect_equal "$(advised "$1" found)" "" "$1 for $2"
}

# The advice must be within 10% or one page of a real saving, and that must be large enough to tell.
expect_bytes() { # ADVISED REAL WHAT
    local slack=$(($2 / 10 > 4096 ? $2 / 10 : 4096))
    echo "$3: $1 bytes advised, $2 real"
    expect_between "$2" 8192 1000000000 "the real effect of $3"
    expect_between "$1" $(($2 - slack)) $(($2 + slack)) "$3"
}

# Checks ./advice.json, which is for BEFORE, against the file that follows it; which must not get it again.
expect_saving() { # ID BEFORE AFTER [FLAG...]
    expect_bytes "$(advised "$1" saves_bytes)" $(($(wc -c <"$2") - $(wc -c <"$3"))) "$1"
    expect_no_advice "$1" "${@:3}"
}

# Runs a compiler's command with the flags that one piece of advice gives.
with_advice() { # ID COMMAND...
    local flags
    read -ra flags <<<"$(advised "$1" compile) $(advised "$1" link)"
    "${@:2}" "${flags[@]}"
}

# Runs the command that one piece of advice prints on a copy of BEFORE, which becomes AFTER.
run_advice() { # ID BEFORE AFTER
    local command
    command=$(advised "$1" command)
    [ -n "$command" ] || fail "$1 has no command for $2"
    cp "$2" "$3"
    bash -c "${command//FILE/$3}"
}

# For a saving that is too small for expect_saving, or has to be closer.
expect_saving_within() { # BYTES ID BEFORE AFTER
    local real=$(($(wc -c <"$3") - $(wc -c <"$4")))
    echo "$2: $(advised "$2" saves_bytes) bytes advised, $real real"
    expect_between "$(advised "$2" saves_bytes)" $((real - $1)) $((real + $1)) "$2 for $3"
}

# Prints a line of C for each number up to COUNT, with the number in place of each '@'.
repeat() { # COUNT LINE
    local i
    for ((i = 1; i <= $1; i++)); do printf '%s\n' "${2//@/$i}"; done
}
