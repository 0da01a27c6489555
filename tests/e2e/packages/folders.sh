#!/usr/bin/env bash
# Gradle and jar deflate even a zip's entries for folders. Their bytes are a row, so the total is that of unzip.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need python3 unzip

echo 'const char weights[30000] = {1};' | cc -shared -fPIC -x c -o liba.so -
python3 - <<'END'
import zipfile
with zipfile.ZipFile("a.aar", "w", zipfile.ZIP_DEFLATED) as package:
    package.writestr("jni/", "")
    package.write("liba.so", "jni/liba.so")
END
folders=$(unzip -v a.aar | awk '$NF == "jni/" { print $3 }')
total=$(unzip -v a.aar | awk 'END { print $2 }')
expect_between "$folders" 1 9 'the deflated folder'

sizeprof save a.aar -o a.jsonl
for input in a.aar a.jsonl; do
    sizeprof "$input" --by binary --format json >out.json
    expect_equal "$(row download '[folders]')" "$folders"
    expect_equal "$(row file '[folders]')" 0
    expect_json out.json .download_bytes "$total"
done
sizeprof a.aar >overview.txt
expect_equal "$(grep -c 'other file' overview.txt)" 0 'files that the title counts'
sizeprof a.aar --binary liba.so --by binary --format json >out.json
expect_json out.json .download_bytes $((total - folders))
