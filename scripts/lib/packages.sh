# shellcheck shell=bash
# The Debian and Ubuntu packages that the scripts need, and a way to get the missing ones.
# shellcheck disable=SC2034 # The lists are used by the scripts that source this file.

BUILD_PACKAGES=(
    gcc g++ libc6-dev binutils cmake make ninja-build pkg-config jq
    libglib2.0-dev libpcre2-dev libcjson-dev libelf-dev libdwarf-dev libzydis-dev libiberty-dev
    libarchive-dev libyaml-dev libzstd-dev zlib1g-dev llvm-dev libcmocka-dev
)

TEST_PACKAGES=(
    git time file zip unzip python3 xz-utils dwz clang lld llvm mold binutils-gold gdb qemu-user libonnx-testdata
    gcc-arm-linux-gnueabihf g++-arm-linux-gnueabihf gcc-aarch64-linux-gnu g++-aarch64-linux-gnu
    gcc-arm-linux-gnueabi libc6-dev-armel-cross musl-tools g++-i686-linux-gnu g++-riscv64-linux-gnu
    gcc-mingw-w64-x86-64 rustc golang-go libxml2-utils man-db zsh dpkg-dev flatbuffers-compiler wabt
)

CI_PACKAGES=(
    clang-format clang-tidy shellcheck libclang-rt-dev chromium firefox-esr ca-certificates wasi-libc binaryen
)

# Installs those that are missing, with sudo when not root. Other systems are only told what is needed.
install_packages() { # PACKAGE...
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure that you have the equivalents of: $*" >&2
        return 0
    fi
    local installed package missing=() sudo=()
    # One package may provide another: gold is part of binutils on Debian 12, and apart from it on Debian 13.
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides},\n' | grep '^installed ')
    for package; do
        [[ $installed == *" $package"[\ ,]* ]] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" >&2
}
