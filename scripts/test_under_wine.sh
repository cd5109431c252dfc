#!/usr/bin/env bash
# Runs the tests on Windows Python under Wine: test_under_wine.sh FOLDER [pytest's arguments]
# It needs Debian's wine, wine64 and binutils-mingw-w64-x86-64, micromamba, and Python 3.11.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1" && cd "$1" && shift
export WINEPREFIX=$PWD/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
unset JAVA_HOME
drive=$WINEPREFIX/drive_c

# Windows Python cannot write to a Linux file, so its output goes through a pipe.
python_exe() { wine 'C:\py\python.exe' "$@" </dev/null 2>&1 | grep -v --line-buffered 'VM warning'; }

# Wine's services would keep that pipe open, so they start first.
mkdir -p "$WINEPREFIX"
export WINEDLLOVERRIDES="mscoree=;mshtml="
{ wineserver -p; wineboot -i; wine winecfg -v win10; } </dev/null >boot.log 2>&1
trap 'wineserver -k' EXIT
export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b"  # numpy needs conda's own

if [ ! -e "$drive/py" ]; then
    MAMBA_ROOT_PREFIX=$PWD/mamba micromamba create -qy --platform win-64 -p "$PWD/py" \
        -c conda-forge python=3.11
    rm -rf py/lib py/bin  # left from a Linux layout, and in the way of Lib
    mv py "$drive/py"
    # Wheels written in Rust need a library that Wine 8 lacks. Its one function exists elsewhere.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >prng.def
    x86_64-w64-mingw32-ld --shared prng.def -o "$drive/windows/system32/bcryptprimitives.dll"
    python_exe -m ensurepip
fi

rm -rf "$drive/source" wheels/wekaens-*
git clone -q "$checkout" "$drive/source"
python3 -m venv tools
# These come only as source, which pip will not fetch for another platform.
tools/bin/pip wheel -q --no-deps -w wheels -c "$checkout/constraints.txt" "$drive/source" \
    python-weka-wrapper3 liac-arff baycomp configurable-objects simple-data-flow simple-range
wanted=("$(ls wheels/wekaens-*.whl)[mixed,cluster]" pytest hypothesis openpyxl colorama tzdata)
tools/bin/pip download -q -d wheels -f wheels -c "$checkout/constraints.txt" \
    --platform win_amd64 --python-version 3.11 --only-binary=:all: "${wanted[@]}"
python_exe -m pip --isolated install --no-compile --no-index -f wheels "${wanted[@]}"
python_exe -m pip --isolated install --no-index --no-deps --force-reinstall wheels/wekaens-*.whl

# Java would start Wine's desktop, which then holds a test's pipe for ever. So one stays open.
python_exe -c 'import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); time.sleep(86400)' &

cd "$drive/source"
# Dask's workers wait for ever on Wine's clock, and the others need signals or tools of Linux.
python_exe -m pytest -q -m 'not slow' -k 'not workers' --ignore tests/study/test_cluster.py \
    --ignore tests/study/test_faults.py "$@"
