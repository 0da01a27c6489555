#!/usr/bin/env bash
# The archives and objects in the system's library folders are read whole, and add up. A folder's files come from
# one toolchain and may be a thousand, so each gives at most 30.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

sample() {
    find /usr/lib /usr/lib64 /usr/*-*-*/lib -type f \( -name '*.a' -o -name '*.o' \) -printf '%h\t%p\n' 2>/dev/null |
        sort -R --random-source="$ROOT/LICENSE" | awk -F '\t' 'taken[$1]++ < 30 { print $2 }'
}

count=0
while IFS= read -r file; do
    # Some are linker scripts, or other programs' formats, under the same suffix.
    case $(head -c 4 "$file" | tr -d '\0') in '!<ar' | $'\x7fELF' | $'d\x86'*) ;; *) continue ;; esac
    [[ $(head -c 17 "$file" | tr -d '\0') != *__.PKGDEF ]] || continue # Go's compiler has objects of its own.
    sizeprof "$file" --by kind -n 0 --format csv >out.csv 2>stderr || fail "$(cat stderr)"
    expect_no_text stderr 'could not be read'
    total=$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "file_bytes") column = i; next }
        { sum += $column } END { printf "%.0f", sum }' out.csv)
    expect_equal "$total" "$(wc -c <"$file")" "$file"
    count=$((count + 1))
done < <(sample)
echo "$count files"
expect_between "$count" 10 1000000
