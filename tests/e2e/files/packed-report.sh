#!/usr/bin/env bash
# A report that was packed or re-encoded on its way is refused for that cause.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo 'int api_run(void) { return 1; }' | cc -shared -fPIC -x c - -o a.so
sizeprof save a.so -o report.json >/dev/null
pack() { # COMPRESSION OUTPUT
    echo "file(ARCHIVE_CREATE OUTPUT $2 PATHS report.json FORMAT raw COMPRESSION $1)" >pack.cmake
    cmake -P pack.cmake
}
pack XZ report.xz
expect_status 2 sizeprof report.xz
expect_text stderr "is compressed with xz"
pack BZip2 report.bz2
expect_status 2 sizeprof report.bz2
expect_text stderr "is compressed with bzip2"
pack Zstd report.zst
expect_status 2 sizeprof report.zst
expect_text stderr "is compressed with zstd"
{ printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE report.json; } >wide.json
expect_status 2 sizeprof wide.json
expect_text stderr "is UTF-16 text"
