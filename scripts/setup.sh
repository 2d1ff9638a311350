# shellcheck shell=bash
# Functions that make sure a tool is there. Source this from the repository's root.

can_install() {
    command -v apt-get >/dev/null
}

# install_packages WHAT ADVICE PACKAGE...
# Installs the packages on Debian or Ubuntu. Elsewhere, prints the advice and stops.
install_packages() {
    local what=$1 advice=$2
    shift 2
    if ! can_install; then
        echo "$what is missing. $advice" >&2
        exit 1
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "$what is missing. As root, run: apt-get install $*" >&2
            exit 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "$what is missing, so installing it: apt-get install $*"
    # One stale source fails the update, and the packages may well be in another.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# ensure_command COMMAND PACKAGE...
ensure_command() {
    local name=$1
    shift
    command -v "$name" >/dev/null ||
        install_packages "\`$name\`" "Install your system's package for it ($*)." "$@"
}

ensure_rust() {
    if ! command -v cargo >/dev/null; then
        echo "Rust is missing. Install it from https://rustup.rs" >&2
        exit 1
    fi
    command -v cc >/dev/null || install_packages "A C linker, which Rust needs," \
        "Install gcc or clang; on macOS, run: xcode-select --install" gcc libc6-dev
}

install_pocl() {
    install_packages "$1" "Install your GPU vendor's OpenCL driver, or PoCL, which runs on the CPU:
  Fedora:   dnf install pocl ocl-icd
  Arch:     pacman -S pocl ocl-icd
  openSUSE: zypper install pocl libOpenCL1
  Alpine:   apk add pocl opencl-icd-loader
  macOS and Windows: OpenCL comes with the system or with the graphics driver." \
        pocl-opencl-icd ocl-icd-libopencl1
}

# Asks the library itself, since a driver can be installed and yet have no device.
ensure_driver() {
    cargo build --all-features --example devices
    cargo run --quiet --all-features --example devices >/dev/null 2>&1 || install_pocl "An OpenCL driver"
}
