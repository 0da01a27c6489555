# shellcheck shell=bash
# Sourced by every test script. It stops at the first failure and works in a fresh directory.
# By hand: bash tests/e2e/AREA/NAME.sh, with BUILD set if the build is not in ./build.
set -euo pipefail
TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
ROOT=$(dirname "$TESTS")
BUILD=$(cd "${BUILD:-$ROOT/build}" && pwd)
CORPUS=${SIZEPROF_CORPUS:-$ROOT/corpus}
export PATH="$BUILD/bin:$BUILD/tests:$PATH" LC_ALL=C.UTF-8
# GLib's own allocator hands blocks between threads under locks that ThreadSanitizer cannot see.
[ "${SANITIZERS:-}" != thread ] || export G_SLICE=always-malloc
SCRATCH=$(mktemp -d)
trap 'keep_small_files; rm -rf "$SCRATCH"' EXIT
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
cd "$SCRATCH"

# What the tests make is what seeds the fuzzers: scripts/fuzz sets KEEP_TEST_FILES to a folder.
keep_small_files() {
    [ -n "${KEEP_TEST_FILES:-}" ] || return 0
    mkdir -p "$KEEP_TEST_FILES/$TEST_NAME"
    (cd "$SCRATCH" && find . -type f -readable -size -128k -exec cp --parents -t "$KEEP_TEST_FILES/$TEST_NAME" {} +)
}

fail() { echo "FAILED: $*" >&2; exit 1; }

# In CI a test may skip only for a reason that tests/allowed-skips gives it.
skip() { # REASON
    local test=${TEST_NAME:-$0} pattern reason
    while read -r pattern reason; do
        # shellcheck disable=SC2053 # The pattern is a glob.
        if [[ ${CI:-OFF} = OFF || ($test == $pattern && $reason = "$*") ]]; then
            echo "skipped: $*"
            exit 77
        fi
    done <"$TESTS/allowed-skips"
    fail "$test may not skip in CI: $*"
}

need() { # TOOL...
    local tool
    for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
}

need_corpus() { # FILE... under $CORPUS
    local file
    for file; do
        [ ! -e "$CORPUS/$file" ] || continue
        command -v micromamba >/dev/null || skip "part of the corpus needs micromamba"
        skip "$file is absent; run scripts/fetch-corpus"
    done
}

# Builds kinds from make-odd-binaries, each in a folder of its name.
odd() { # KIND...
    local result
    result=$("$TESTS/make-odd-binaries" . "$@") || fail "$result $(cat ./*/build.log)"
    [[ $result != *skip* ]] || skip "$result"
}

expect_equal() { # ACTUAL EXPECTED [WHAT]
    [ "$1" = "$2" ] || fail "${3:-value}: got '$1', expected '$2'"
}

expect_between() { # ACTUAL LOW HIGH [WHAT]
    [[ $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "${4:-value}: got '$1', expected $2 to $3"
}

expect_json() { # FILE JQ_FILTER EXPECTED
    expect_equal "$(jq -cr "$2" "$1")" "$3" "$2"
}

expect_text() { # FILE TEXT
    grep -qF -- "$2" "$1" || fail "'$2' is not in $1: $(head -c 2000 "$1")"
}

expect_no_text() { # FILE TEXT
    if grep -qF -- "$2" "$1"; then fail "'$2' is in $1: $(head -c 2000 "$1")"; fi
}

# Leaves the command's output in ./stdout and ./stderr.
expect_status() { # STATUS COMMAND...
    local expected=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    [ "$status" = "$expected" ] || fail "$*: exit status $status, expected $expected: $(cat stderr)"
}

# Writes a whole breakdown to ./out.json, and checks that rows add up to their parents and to the file.
breakdown() { # FILE DIMENSIONS [FLAG...]
    sizeprof "$1" --by "$2" -n 0 --format json "${@:3}" >out.json
    # shellcheck disable=SC2016 # The variables are jq's.
    expect_json out.json '[recurse(.rows[]?) | select(.rows | length > 0) | . as $parent
        | ("file_bytes", "ship_bytes", "vm_bytes") | . as $size
        | $parent[$size] == ([$parent.rows[][$size]] | add)] | all' true
    [[ " ${*:3} " == *" --filter"* ]] || expect_json out.json .file_bytes "$(wc -c <"$1")"
}

# Prints a size of the row of ./out.json at this path of names, or 0 if there is none.
row() { # file|ship|vm NAME...
    jq --arg size "$1_bytes" 'reduce $ARGS.positional[] as $name (.; first(.rows[]? | select(.name == $name)) // {})
        | .[$size] // 0' out.json --args "${@:2}"
}
