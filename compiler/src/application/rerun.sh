# shellcheck shell=sh
set -eu
export LANEWORK_RERUN="${0%/*}" LANEWORK_RUSTC_DIR="$PWD"

# Whatever else the build script writes must not disturb the files that rustc is reading.
OUT_DIR=$(mktemp -d "$LANEWORK_RERUN/out.XXXXXX")
export OUT_DIR
trap 'rm -rf "$OUT_DIR"' EXIT

cd "$CARGO_MANIFEST_DIR"
"$LANEWORK_RERUN/build-script" "$@"
