# shellcheck shell=sh
# Finds or installs what a build needs. Sourced by scripts that have set $root to the checkout.

# The llvm-sys crate's version is LLVM's major and minor, run together.
llvm_sys=$(sed -n 's/^llvm-sys = { version = "\([0-9]*\)".*/\1/p' "${root:?}/Cargo.toml")
llvm_major=${llvm_sys%?}

# fail CAUSE HELP...
fail() {
    printf 'error: %s\n' "$1" >&2
    shift
    printf 'help: %s\n' "$@" >&2
    exit 3
}

has() { command -v "$1" >/dev/null; }

# Makes `cargo` build against the right LLVM, whatever other versions are installed.
set_up() {
    has cargo || PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH
    has cargo || fail "Rust is not installed" "install it from https://rustup.rs"
    find_llvm || install_llvm
    add_sanitizers
    export "LLVM_SYS_${llvm_sys}_PREFIX=$llvm_prefix"
}

# Sets $llvm_prefix to the first installation that is complete.
find_llvm() {
    for llvm_config in \
        "$(printenv "LLVM_SYS_${llvm_sys}_PREFIX")/bin/llvm-config" \
        "llvm-config-$llvm_major" \
        "${HOME:-}/.local/share/course/llvm-$llvm_major/bin/llvm-config" \
        "$(has brew && brew --prefix)/opt/llvm@$llvm_major/bin/llvm-config" \
        "$(has brew && brew --prefix)/opt/llvm/bin/llvm-config" \
        llvm-config; do
        case $("$llvm_config" --version 2>/dev/null) in "$llvm_major".*) ;; *) continue ;; esac
        llvm_prefix=$("$llvm_config" --prefix)
        is_complete "$llvm_prefix" && has cc && has c++ && return
    done
    return 1
}

is_complete() {
    [ -f "$1/include/llvm/IR/Module.h" ] && [ -x "$1/bin/clang++" ] || return 1
    # Homebrew keeps lld apart from LLVM.
    [ -x "$1/bin/ld.lld" ] || has ld.lld
}

# Debian packages their runtime apart. Without it `course` still works, and says what is missing.
add_sanitizers() {
    [ "$llvm_prefix" = "/usr/lib/llvm-$llvm_major" ] || return 0
    for runtime in "$llvm_prefix"/lib/clang/*/lib/*/libclang_rt.asan*.so; do
        [ ! -f "$runtime" ] || return 0
    done
    apt_install "libclang-rt-$llvm_major-dev" || true
}

install_commands() {
    sed -e '/^#/d' -e "s/{major}/$llvm_major/g" "$root/common/toolchain/install.txt"
}

install_llvm() {
    echo "course needs LLVM $llvm_major with its headers, clang, lld and a system C++ compiler." >&2
    # shellcheck disable=SC2046 # One word for each package.
    apt_install $(install_commands | sed -n 's/^apt-get install //p') && find_llvm && return

    native=$(install_commands | sed '$d' | while read -r manager rest; do
        if [ "$manager" = brew ] || [ "$(id -u)" = 0 ]; then sudo=''; else sudo='sudo '; fi
        if has "$manager"; then echo "$sudo$manager $rest" && break; fi
    done)
    fail "LLVM $llvm_major is not installed" \
        "${native:-install it, and set LLVM_SYS_${llvm_sys}_PREFIX to its folder}" \
        "without root, or if your system has only other versions, put it beside them:
  $(install_commands | sed -n '$p')"
}

# Says what it is about to install, asks first on a terminal, and fails if it cannot.
apt_install() {
    has apt-get || return 1
    if [ "$(id -u)" = 0 ]; then
        sudo=''
    elif has sudo && { [ -t 0 ] || sudo -n true 2>/dev/null; }; then
        sudo='sudo '
    else
        return 1
    fi
    confirm "About to run: ${sudo}apt-get install $*" || return 1
    apt_update
    apt-cache show "$1" >/dev/null 2>&1 || add_debian_security || return 1
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "$@" </dev/null >&2
}

# An unrelated source that is out of reach fails an update, but not the install.
apt_update() { $sudo apt-get -qq update </dev/null >&2 || true; }

# Debian 12 has its newer LLVMs in the security archive, which a minimal system leaves out.
add_debian_security() {
    # shellcheck disable=SC2016 # These are apt's variables.
    archives=$(apt-get indextargets --format '$(LABEL) $(REPO_URI) $(CODENAME)')
    case $archives in *Debian-Security*) return 1 ;; esac
    line=$(echo "$archives" | sed -n 's|^Debian \(.*\)/ \([a-z]*\)$|deb \1-security \2-security main|p')
    [ -n "$line" ] || return 1
    list=/etc/apt/sources.list.d/debian-security.list
    confirm "About to add Debian's security archive, which has it, as $list" || return 1
    echo "$line" | sort -u | $sudo tee "$list" >/dev/null && apt_update
}

confirm() {
    echo "$1" >&2
    [ -t 0 ] || return 0
    printf 'Go ahead? [Y/n] ' >&2
    read -r reply || return 1
    case $reply in '' | [Yy]*) ;; *) return 1 ;; esac
}

# need NAME[:PACKAGE]... installs the Debian packages of those programs or files that are missing.
need() {
    missing=''
    for wanted; do
        has "${wanted%:*}" || [ -f "${wanted%:*}" ] || missing="$missing ${wanted#*:}"
    done
    # shellcheck disable=SC2086 # One word for each package.
    [ -z "$missing" ] || apt_install $missing ||
        fail "not installed:$missing" "on Debian: sudo apt-get install$missing"
}

# Installs what package-lock.json lists, unless that has been done since it changed.
need_node_modules() {
    need node:nodejs npm
    [ -n "$(find "$root/node_modules/.package-lock.json" -newer "$root/package-lock.json" 2>/dev/null)" ] ||
        (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund >&2)
}

# Prints Cargo's settings for leaving our own crates unoptimized, which builds them in a third of the time.
unoptimized() {
    cargo tree --manifest-path "$root/Cargo.toml" --workspace --depth 0 --edges normal |
        sed -n 's/ .*//; s/..*/profile.release.package.&.opt-level = 0/p'
}

# Prints the path of $COURSE_BIN, or else of the launcher's binary, which it brings up to date.
built_course() {
    [ -n "${COURSE_BIN:-}" ] || "$root/course" --course "$root" --version >/dev/null || return
    echo "${COURSE_BIN:-${CARGO_TARGET_DIR:-$root/target}/release/course}"
}
