//! Lets `include_kernels!` run the build script again, as cargo ran it.
//!
//! The script is the one program that has the kernel compiler in it. That cannot run inside rustc, with
//! which it would share LLVM's global options.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::error::{At, Result};

/// Names the folder that [`Rerun::prepare`] filled.
pub const FOLDER: &str = "LANEWORK_RERUN";

/// Names the shell script, for `include_kernels!`. If it is empty, the macro compiles nothing.
pub const PROGRAM: &str = "LANEWORK_COMPILER";

/// What cargo tells a build script and not rustc. Nothing else is written down, since it may be a secret.
const PREFIXES: [&str; 3] = ["CARGO_CFG_", "CARGO_FEATURE_", "DEP_"];
const NAMES: [&str; 11] = [
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_MANIFEST_LINKS",
    "DEBUG",
    "HOST",
    "NUM_JOBS",
    "OPT_LEVEL",
    "PROFILE",
    "RUSTC",
    "RUSTC_LINKER",
    "RUSTDOC",
    "TARGET",
];

/// A run of the build script on behalf of rustc.
pub struct Rerun {
    /// Lasts from one run to the next.
    pub folder: PathBuf,
    /// Those of rustc.
    pub arguments: Vec<OsString>,
}

impl Rerun {
    pub fn current() -> Option<Self> {
        let folder = std::env::var_os(FOLDER)?.into();
        Some(Self { folder, arguments: std::env::args_os().skip(1).collect() })
    }

    /// Writes a shell script that takes rustc's arguments, and returns its path.
    pub fn prepare(out_dir: &Path) -> Result<PathBuf> {
        let folder = out_dir.join("lanework");
        std::fs::create_dir_all(&folder).at(&folder)?;
        let copy = folder.join("build-script");
        std::env::current_exe().and_then(|path| std::fs::copy(path, &copy)).at(&copy)?;

        let mut script = Vec::new();
        for (name, value) in std::env::vars_os().filter(|(name, _)| is_for_scripts(name)) {
            let setting = quoted(&[name.as_bytes(), b"=", value.as_bytes()].concat());
            script.extend([b"export ", &*setting, b"\n"].concat());
        }
        script.extend(include_str!("rerun.sh").bytes());
        let path = folder.join("rerun.sh");
        std::fs::write(&path, script).at(&path)?;
        Ok(path)
    }
}

fn is_for_scripts(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    // A feature may have `+` or `.` in its name, and a shell's variable may not.
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    NAMES.contains(&&*name) || (is_plain && PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

fn quoted(word: &[u8]) -> Vec<u8> {
    let parts: Vec<_> = word.split(|&byte| byte == b'\'').collect();
    [b"'", &*parts.join(&b"'\\''"[..]), b"'"].concat()
}
