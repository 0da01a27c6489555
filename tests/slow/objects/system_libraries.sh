#!/usr/bin/env bash
# Every archive and object in the system's library folders is read whole, and adds up.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

count=0
while IFS= read -r -d '' file; do
    # Some are linker scripts, or other programs' formats, under the same suffix.
    case $(head -c 4 "$file" | tr -d '\0') in '!<ar' | $'\x7fELF' | $'d\x86'*) ;; *) continue ;; esac
    [[ $(head -c 17 "$file" | tr -d '\0') != *__.PKGDEF ]] || continue # Go's compiler has objects of its own.
    sizeprof "$file" --by kind -n 0 --format csv >out.csv 2>stderr || fail "$(cat stderr)"
    expect_no_text stderr 'could not be read'
    total=$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "file_bytes") column = i; next }
        { sum += $column } END { printf "%.0f", sum }' out.csv)
    expect_equal "$total" "$(wc -c <"$file")" "$file"
    count=$((count + 1))
done < <(find /usr/lib /usr/lib64 /usr/*-*-*/lib -type f \( -name '*.a' -o -name '*.o' \) -print0 2>/dev/null)
echo "$count files"
expect_between "$count" 10 1000000
