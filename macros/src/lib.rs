//! The part of `lanework::include_kernels!` that runs inside rustc.
//!
//! Cargo compiles a crate again whenever anything that it is made from changes. It does not run the build
//! script again for all of that: not for a dependency's features, nor for `cfg(test)`. So kernels are
//! compiled when their crate is, by a program that the build script leaves behind.

use std::process::Command;

use proc_macro::TokenStream;

/// A `Result<&[CompiledKernel], &str>` for the crate that rustc is compiling.
#[proc_macro]
pub fn compiled_kernels(_: TokenStream) -> TokenStream {
    let kernels =
        kernels().unwrap_or_else(|message| format!("::core::compile_error!({message:?})"));
    kernels.parse().expect("it is an expression")
}

fn kernels() -> Result<String, String> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    // An editor's macro server and a doctest are not cargo's runs of rustc.
    let is_cargos = arguments.iter().any(|text| text.as_encoded_bytes().starts_with(b"metadata="));
    let program = std::env::var_os("LANEWORK_COMPILER").unwrap_or_default();
    if !is_cargos || program.is_empty() {
        return Ok("Ok(&[])".into());
    }

    let output = Command::new("/bin/sh")
        .arg(&program)
        .args(arguments)
        .output()
        .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    let lines = |prefix| stdout.lines().filter_map(move |line| line.strip_prefix(prefix));
    let errors: Vec<_> = lines("cargo::error=").collect();
    match lines("lanework::kernels=").next() {
        _ if !errors.is_empty() => Err(errors.join("\n")),
        Some(path) if output.status.success() => Ok(format!("::core::include!({path:?})")),
        _ => Err(format!(
            "build.rs failed when it ran again, to compile this crate's kernels ({}):\n{}",
            output.status,
            String::from_utf8_lossy(&output.stderr)
        )),
    }
}
