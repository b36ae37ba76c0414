#!/usr/bin/env bash
# set_up.sh linux|arm|windows: makes .venv-NAME/run, a Python of that platform that has its wheel from dist/.
# For Debian on x86-64, with micromamba and the packages that docs/testing.md lists.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD/.venv-$1

install() {
    .venv/bin/uv pip install --quiet --python .venv --python-version 3.11 --python-platform "$1" --target "$2" \
        --only-binary :all: --compile-bytecode --reinstall-package vosmeter "$3"
}

create() {
    [[ -d $root ]] || micromamba create --yes --quiet --prefix "$root" --channel conda-forge --platform "$@" python=3.11
}

linux() {
    create linux-64
    install x86_64-manylinux_2_28 "$root/lib/python3.11/site-packages" dist/*linux*x86_64.whl
    echo "exec $root/bin/python3.11 \"\$@\""
}

arm() {
    create linux-aarch64 sysroot_linux-aarch64
    install aarch64-manylinux_2_28 "$root/lib/python3.11/site-packages" dist/*linux*aarch64.whl
    # With -0, sys.executable is this script, so child processes start too.
    echo "exec qemu-aarch64-static -cpu neoverse-n1 -L $root/aarch64-conda-linux-gnu/sysroot -0 $root/run" \
        "$root/bin/python3.11 \"\$@\""
}

windows() {
    create win-64
    rm -rf "$root/lib"  # it would clash with Lib
    install x86_64-pc-windows-msvc "$root/Lib/site-packages" dist/*win_amd64.whl
    local drive="Z:${root//\//\\}"
    # Wine's own ucrtbase lacks a function that NumPy needs, so conda's comes first.
    export WINEPREFIX=$root/wine WINEDEBUG=-all WINEPATH="$drive;$drive\\Library\\bin" \
        WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=;winemenubuilder.exe=d"
    if [[ ! -d $WINEPREFIX ]]; then
        { wine wineboot -i && wine winecfg -v win10; } >&2
        # Wine 8 lacks bcryptprimitives.dll, which pydantic imports.
        printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$root/random.def"
        llvm-mc -triple x86_64-w64-windows-gnu -filetype=obj -o "$root/empty.o" < /dev/null
        ld -m i386pep --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
            "$root/empty.o" "$root/random.def"
    fi
    declare -p WINEPREFIX WINEDEBUG WINEPATH WINEDLLOVERRIDES
    echo "exec wine $root/python.exe \"\$@\" < /dev/null"
}

shopt -s inherit_errexit
script=$("$1")
printf '#!/bin/bash\n%s\n' "$script" > "$root/run"
chmod +x "$root/run"
