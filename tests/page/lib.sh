# shellcheck shell=bash
# For scripts that open pages in a browser. Set CHROMIUM or FIREFOX if it has another name on your PATH.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
need node "${CHROMIUM:=chromium}" "${FIREFOX:=firefox-esr}"
CHROMIUM=$(command -v "$CHROMIUM")
FIREFOX=$(command -v "$FIREFOX")
export CHROMIUM FIREFOX
[ -d "$ROOT/node_modules/puppeteer-core" ] || skip "the page's tools are absent; run npm ci"

browse() { # SCRIPT ARGUMENT...
    node "$TESTS/page/$1.js" "${@:2}"
}

browse_in_both() { # SCRIPT ARGUMENT...
    browse "$@"
    BROWSER_KIND=firefox browse "$@"
}
