#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image.
set -euo pipefail
umask 022

cd /autograder/source
# shellcheck source=/dev/null
. ./settings
work=$(mktemp -d)
export MAMBA_ROOT_PREFIX=$work/mamba CARGO_HOME=$work/cargo

# The image's own compilers are too old, and conda-forge's run on any glibc from 2.28.
if ! command -v micromamba >/dev/null; then
    curl --fail --location --silent --show-error --output "$work/micromamba" \
        https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64
    install "$work/micromamba" /usr/local/bin
fi
conda_install() { micromamba create --yes --quiet --channel conda-forge --prefix "$@"; }
# Students' code is compiled by another user, who must be able to reach it.
llvm=/opt/course-llvm
packages=({llvmdev,clangxx,lld,compiler-rt}"=${llvm_major:?}" libffi "sysroot_linux-64=2.28")
# The first C++ library with <print>. Each later one's headers cost a compile more memory.
packages+=({libstdcxx,libgcc}-devel_linux-64=14)
[[ ${uses_cmake:?} == false ]] || packages+=(cmake make flex bison gtest zlib zstd libxml2-devel "lit=$llvm_major")
conda_install $llvm "${packages[@]}"
# Projects look for FileCheck and its like beside the other tools.
ln --symbolic --force $llvm/libexec/llvm/* $llvm/bin
conda_install "$work/rust" "rust>=${rust_version:?}"

# Whatever other LLVM the image has.
export "LLVM_SYS_${llvm_major}1_PREFIX=$llvm"
PATH=$llvm/bin:$work/rust/bin:$PATH CC=clang CXX=clang++ RUSTFLAGS=-Clinker=clang \
    cargo install --locked --path tool --root . --target-dir "$work/target"
rm -rf "$work"

# The cache knows a tool by its time, of which an image keeps only the whole seconds.
find $llvm bin -exec touch --no-dereference --date "@$(date +%s)" {} +

export COURSE_CACHE=$PWD/cache
bin/course doctor
bin/course --course course lab fill-cache "${lab:?}"
