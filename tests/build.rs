//! Compiles the kernels of the tests' own types and closures.

fn main() {
    lanework_build::compile();
}
