//! Builds the package a second time, to unoptimised bitcode, with cargo.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::outer::Outer;
use super::package::{Package, items, text};
use super::rerun;
use super::unit::Unit;
use crate::error::{At, Error, Result};
use crate::toolchain::{BITCODE_FLAGS, Toolchain};
use crate::{INNER_BUILD, cargo_variable};

/// What the wrapper says when it skips a crate.
const REFUSAL: &str = "lanework does not need this crate";

pub enum Built {
    Crate {
        bitcode: PathBuf,
        /// Those of its dependencies and of the package's own library.
        rlibs: Vec<PathBuf>,
    },
    /// What rustc found wrong.
    Errors(String),
}

pub struct Inner<'a> {
    pub toolchain: &'a Toolchain,
    pub package: &'a Package,
    pub unit: &'a Unit,
    pub folder: PathBuf,
}

impl Inner<'_> {
    /// Repeats the outer command, so that every dependency has the same features.
    pub fn build(&self) -> Result<Built> {
        let mut outer = Outer::compiling(self.unit)?;
        outer.with_tests |= self.unit.is_test;
        match self.try_build(&outer) {
            Ok(Some(built)) => return Ok(built),
            Err(error) if !outer.builds_a_copy => return Err(error),
            _ => {}
        }

        let features = self.package.features.iter().cloned().collect::<Vec<_>>().join(",");
        let alone = Outer {
            folder: self.package.folder.clone(),
            features: ["--no-default-features", "--features", &features].map(OsString::from).into(),
            ..Outer::default()
        };
        self.try_build(&alone)?.ok_or(Error::PackageNotBuilt)
    }

    /// Gives nothing if the command has the crate only for build scripts and macros.
    fn try_build(&self, outer: &Outer) -> Result<Option<Built>> {
        let metadata = Package::metadata(&outer.folder, &outer.workspace)?;
        let needed = self.package.with_dependencies(&metadata, outer.with_tests)?;

        let mut command = self.command(outer, &needed)?;
        let output = command.output().at(Path::new(command.get_program()))?;
        let lines = output.stdout.split(|&byte| byte == b'\n');
        let messages: Vec<Value> =
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let with_reason =
            |reason| messages.iter().filter(move |message| message["reason"] == reason);
        let diagnostics = with_reason("compiler-message").map(|message| &message["message"]);
        let errors: String = diagnostics
            .filter(|diagnostic| diagnostic["level"] == "error")
            .map(|error| text(&error["rendered"]))
            .collect();

        let artifacts = || with_reason("compiler-artifact");
        let (for_target, for_host): (Vec<_>, Vec<_>) = artifacts()
            .filter(|artifact| self.package.is_at(&artifact["manifest_path"]))
            .filter(|artifact| self.unit.is(artifact) && self.has_same_features(artifact))
            .partition(|artifact| files(artifact).any(|file| self.is_for_target(file)));
        if let Some(artifact) = for_target.first() {
            let rlibs = artifacts()
                .flat_map(files)
                .filter(|file| self.is_for_target(file) && has_extension(file, "rlib"));
            let rlibs = rlibs.map(PathBuf::from).collect();
            Ok(Some(Built::Crate { bitcode: self.bitcode(artifact), rlibs }))
        } else if !errors.is_empty() {
            Ok(Some(Built::Errors(errors)))
        } else if !for_host.is_empty() {
            Ok(None)
        } else if output.status.success() {
            Err(Error::PackageNotBuilt)
        } else {
            let output = without_refusals(&output.stderr);
            Err(Error::Command { program: "cargo".into(), output })
        }
    }

    fn has_same_features(&self, artifact: &Value) -> bool {
        let features = items(&artifact["features"]).iter().map(|name| text(name).to_owned());
        features.collect::<BTreeSet<_>>() == self.package.features
    }

    fn is_for_target(&self, file: &Path) -> bool {
        file.starts_with(self.folder.join(&self.toolchain.triple))
    }

    /// Where the wrapper puts it.
    fn bitcode(&self, artifact: &Value) -> PathBuf {
        let metadata = files(artifact).find(|file| has_extension(file, "rmeta"));
        match (artifact["executable"].as_str(), metadata) {
            (Some(executable), _) => executable.into(),
            (None, Some(metadata)) => metadata.with_extension("bc"),
            (None, None) => self.folder.join(&self.unit.name).with_extension("bc"),
        }
    }

    fn command(&self, outer: &Outer, needed: &BTreeSet<String>) -> Result<Command> {
        std::fs::create_dir_all(&self.folder).at(&self.folder)?;
        let wrapper = self.folder.join("wrapper.sh");
        std::fs::write(&wrapper, include_str!("wrapper.sh")).at(&wrapper)?;
        std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).at(&wrapper)?;

        let mut command = cargo(&outer.folder)?;
        command
            .args([
                "build",
                "--locked",
                "--keep-going",
                "--message-format=json",
                "--target",
                &self.toolchain.triple,
            ])
            .args(&outer.workspace)
            .args(&outer.packages)
            .args(&outer.features)
            .args(outer.with_tests.then_some("--all-targets"))
            .env("CARGO_TARGET_DIR", &self.folder)
            .env("CARGO_BUILD_BUILD_DIR", &self.folder)
            .env("CARGO_ENCODED_RUSTFLAGS", rustflags())
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_DEV_LTO", "false")
            .env("CARGO_PROFILE_DEV_BUILD_OVERRIDE_DEBUG", "false")
            .env("RUSTC_WRAPPER", wrapper)
            // An empty one also overrides cargo's configuration. Clippy's would lint everything again.
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env(INNER_BUILD, "1")
            // A build script that calls `compile` only in some profiles would leave ours in place, and the macro
            // would wait for the lock that this process holds.
            .env(rerun::PROGRAM, "")
            .env("LANEWORK_REFUSAL", REFUSAL)
            .env("LANEWORK_PACKAGE_DIR", &self.package.folder)
            .env("LANEWORK_BITCODE_DIR", &self.folder)
            .env("LANEWORK_NEEDED_PACKAGES", needed.iter().cloned().collect::<Vec<_>>().join(" "))
            .env("LANEWORK_CRATE", format!("{} {}", self.unit.name, self.unit.is_test));
        Ok(command)
    }
}

fn files(artifact: &Value) -> impl Iterator<Item = &Path> {
    items(&artifact["filenames"]).iter().map(|file| Path::new(text(file)))
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension() == Some(extension.as_ref())
}

/// Cargo, without what it told this package: other packages' scripts would take that as their own.
pub fn cargo(folder: &Path) -> Result<Command> {
    let mut command = Command::new(cargo_variable("CARGO")?);
    for (name, _) in std::env::vars_os() {
        let prefixes = [
            "CARGO_PKG_",
            "CARGO_FEATURE_",
            "CARGO_CFG_",
            "CARGO_MANIFEST_",
            "CARGO_CRATE_",
            "CARGO_BIN_",
            "CARGO_PRIMARY_PACKAGE",
            "CARGO_TARGET_TMPDIR",
            "DEP_",
            rerun::FOLDER,
            "OUT_DIR",
        ];
        if prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder);
    Ok(command)
}

/// The caller's flags, less those that tie code to the host's processor or instrument it, and then ours.
fn rustflags() -> String {
    let outer = std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let outer =
        outer.replace("-C\x1f", "-C").replace("--codegen\x1f", "-C").replace("--codegen=", "-C");
    let unwanted = [
        "-Ctarget-cpu",
        "-Ctarget-feature",
        "-Cinstrument-coverage",
        "-Cprofile-",
        "-Clto",
        "-Cstrip",
        "-Clinker-plugin-lto",
    ];
    let kept = outer.split('\x1f').filter(|flag| {
        !flag.is_empty() && *flag != "-O" && !unwanted.iter().any(|prefix| flag.starts_with(prefix))
    });
    let debug_assertions = ["--cfg=debug_assertions", "-Aexplicit_builtin_cfgs_in_flags"];
    let mirrored = debug_assertions
        .into_iter()
        .filter(|_| std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some());
    // Debug info shows what a closure captures.
    kept.chain(BITCODE_FLAGS)
        .chain(["-Cembed-bitcode=yes", "-Cdebuginfo=2"])
        .chain(mirrored)
        .collect::<Vec<_>>()
        .join("\x1f")
}

fn without_refusals(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let is_noise = |line: &&str| {
        line.contains(REFUSAL)
            || line.contains("wrapper.sh")
            || line.trim_start().starts_with("Compiling ")
    };
    stderr.lines().filter(|line| !is_noise(line) && !line.is_empty()).collect::<Vec<_>>().join("\n")
}
