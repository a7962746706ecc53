# shellcheck shell=bash disable=SC2034
# The packages that ./dev needs, from Debian 12 and conda-forge, and their installation.

build_packages=(
    g++ cmake ninja-build pkg-config ccache mold
    capnproto libcapnp-dev libsqlite3-dev libzstd-dev libfmt-dev libcli11-dev
    libsodium-dev librapidcheck-dev libtomlplusplus-dev libpcap-dev libsimdjson-dev
    libarchive-dev libutfcpp-dev zlib1g-dev libjansson-dev libmicrohttpd-dev libcurl4-openssl-dev
    qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev libqcustomplot-dev fonts-dejavu-core
)
packaging_packages=(dpkg-dev file)
test_packages=(
    sqlite3 jq curl openssl ca-certificates git xz-utils zstd desktop-file-utils ffmpeg
    "${packaging_packages[@]}"
)
sanitizer_packages=(clang-19 libclang-rt-19-dev llvm-19)
windows_packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64 make tcl zip unzip)
lint_packages=(git clang-format-19 clang-tidy-19 shellcheck shfmt jq black flake8 mypy)
cluster_packages=(openjdk-17-jre-headless procps)

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

need_packages() {
    if ! is_debian_12; then
        echo "This is not Debian 12, so nothing is installed. It needs the equivalents of: $*" >&2
        return
    fi

    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "dev: there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing${as_root[*]:+ with sudo}: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# need_conda FOLDER PACKAGE...: what Debian 12 lacks. It stays as it is until the folder is deleted.
need_conda() {
    local folder=$1
    shift
    [[ ! -e $folder/complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "dev: this command needs micromamba on the PATH, to install: $*" >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$folder" --override-channels \
        --channel conda-forge "$@" >&2
    touch "$folder/complete"
}
