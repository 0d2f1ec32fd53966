//! Compiles the kernels of the rows' own types and closures.

fn main() {
    // Every call is in the library, which brings its kernels to the suite and to criterion.
    lanework_build::compile();
}
