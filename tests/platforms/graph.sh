# shellcheck shell=bash
# Checks on what the roots of a file reach. Source it after lib.sh.

# Reads which symbols of a file are reached, for the two checks below.
walk() { # FILE [FLAG...]
    breakdown "$1" op,symbol "${@:2}" 2>warnings
}

expect_reached() { # SYMBOL...
    local symbol
    for symbol; do
        [[ $(row vm '[core]' "$symbol") -gt 0 && $(row vm '[unreachable]' "$symbol") = 0 ]] ||
            fail "$symbol is not reached: $(jq -c '[.rows[] | {(.name): [.rows[].name]}]' out.json)"
    done
}

expect_unreached() { # SYMBOL...
    local symbol
    for symbol; do
        [[ $(row vm '[unreachable]' "$symbol") -gt 0 ]] || fail "$symbol is reached, or absent"
    done
}

# The view by section, which cuts no items, must agree with one that does. Leaves the latter in out.json.
expect_same_sections() { # FILE
    expect_equal "$(sizeprof "$1" --by section -n 0 --format csv)" \
        "$(sizeprof "$1" --by section --filter 'kind=*' -n 0 --format csv 2>warnings)" "sections"
    breakdown "$1" section,symbol 2>warnings
}
