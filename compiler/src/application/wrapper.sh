#!/bin/sh
# Stands between the inner cargo and rustc, to compile only what holds or serves the package's kernels.
set -eu

# Cargo also asks rustc about itself, on behalf of no package.
[ -n "${CARGO_CRATE_NAME-}" ] || exec "$@"

refuse() {
  echo "$LANEWORK_REFUSAL" >&2
  exit 1
}

case " $LANEWORK_NEEDED_PACKAGES " in
  *" $CARGO_PKG_NAME "*) ;;
  *) refuse ;;
esac

is_test=false linked=yes for_target=no out_dir='' hash='' previous=''
for argument; do
  shift
  case "$previous $argument" in
    *" --test" | "--cfg test") is_test=true linked=no ;;
    "--out-dir "*) out_dir=$argument ;;
    "-C extra-filename="*) hash=${argument#*=} ;;
    "--crate-type bin") linked=no ;;
    *" --target") for_target=yes ;;
  esac
  previous=$argument
  case $argument in
    --emit=*) emit=$argument ;;
    *) set -- "$@" "$argument" ;;
  esac
done

[ $for_target = yes ] || exec "$@" "$emit"
if [ "$CARGO_MANIFEST_DIR" != "$LANEWORK_PACKAGE_DIR" ]; then
  [ $linked = yes ] || refuse
  exec "$@" "$emit"
fi

# Tests and examples wait for the library and the binaries, and nothing waits for them.
if [ $is_test = true ] || [ "${out_dir##*/}" = examples ]; then
  [ "$CARGO_CRATE_NAME $is_test" = "$LANEWORK_CRATE" ] || refuse
fi

case "$linked $emit" in
  # A program could not be linked, since its hardware operations are undefined. Its bitcode takes its place.
  no*) emit=--emit=dep-info bitcode=$out_dir/$CARGO_CRATE_NAME$hash ;;
  *metadata*) bitcode=$out_dir/lib$CARGO_CRATE_NAME$hash.bc ;;
  # Cargo does not report this one's hash. Without dep-info, it never takes another command's for fresh.
  *) emit=--emit=link bitcode=$LANEWORK_BITCODE_DIR/$CARGO_CRATE_NAME.bc ;;
esac
exec "$@" "$emit" "--emit=llvm-bc=$bitcode" -Clink-dead-code
