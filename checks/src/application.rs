//! Makes, builds and runs a crate outside the checkout, as a user would.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use tempfile::TempDir;

use crate::program::Program;
use crate::tool::{Outcome, run};

/// Applications share a target folder, so one test's build must not come between another's two.
static TURN: ReentrantMutex<()> = ReentrantMutex::new(());

/// The root of this repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is a workspace member")
}

/// The `build.rs` that users write.
pub const BUILD_SCRIPT: &str = "fn main() { lanework_build::compile(); }";

/// The dependency that derives `Pod`.
pub const BYTEMUCK: &str = r#"bytemuck = { version = "1", features = ["derive"] }"#;

/// The dependency on this checkout's library.
pub fn lanework() -> String {
    format!("lanework = {{ path = {:?} }}", checkout())
}

/// The dependency on this checkout's kernel compiler.
pub fn lanework_build() -> String {
    format!("lanework-build = {{ path = {:?} }}", checkout().join("compiler"))
}

fn package(name: &str) -> String {
    format!("name = {name:?}\nedition = \"2024\"")
}

/// A crate in a temporary folder that depends on `lanework` by path.
pub struct Application {
    name: String,
    folder: TempDir,
    target_folder: PathBuf,
    members: Vec<String>,
    /// The lines of each table of the manifest.
    tables: BTreeMap<String, String>,
    /// For cargo. `None` unsets a variable.
    environment: BTreeMap<String, Option<OsString>>,
    _turn: ReentrantMutexGuard<'static, ()>,
}

impl Application {
    /// A crate with `main` as its `src/main.rs`, and the checkout's versions of dependencies.
    pub fn new(name: &str, main: &str) -> Self {
        let application = Self {
            name: name.into(),
            // Both paths have a space, so that every check finds a lapse in quoting.
            folder: TempDir::with_prefix("an application ")
                .expect("the temporary folder is writable"),
            target_folder: checkout().join("target/outside applications"),
            members: Vec::new(),
            tables: BTreeMap::new(),
            environment: BTreeMap::new(),
            _turn: TURN.lock(),
        };
        let lock = std::fs::read(checkout().join("Cargo.lock")).expect("Cargo.lock is committed");
        application
            .manifest("package", &package(name))
            .manifest("workspace", "")
            .dependency(&lanework())
            .file("Cargo.lock", lock)
            .file("src/main.rs", main)
            .without_env("LANEWORK_TARGETS")
    }

    /// The first example of use, which needs no build script.
    pub fn first_example() -> Self {
        Self::new("first-example", include_str!("../fixtures/first_example.rs"))
    }

    /// The package `custom`, with a build script that compiles its kernels.
    ///
    /// Cargo keeps a build script's folder for as long as the package's name, features and profile
    /// stay, so all these applications share one inner build of their dependencies.
    pub fn custom(main: &str) -> Self {
        Self::new("custom", main).dependency(BYTEMUCK).build_script(BUILD_SCRIPT)
    }

    /// Adds a package in a folder of its name to the workspace. `tables` follow its `[package]`.
    pub fn member(mut self, name: &str, tables: &str) -> Self {
        self.members.push(name.into());
        let manifest = format!("[package]\n{}\n{tables}\n", package(name));
        self.tables.insert("workspace".into(), format!("members = {:?}\n", self.members));
        self.manifest("workspace", "").file(&format!("{name}/Cargo.toml"), manifest)
    }

    /// Replaces text that a file has once.
    #[track_caller]
    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let text = std::fs::read_to_string(self.folder().join(path)).expect("the file was written");
        assert_eq!(text.matches(old).count(), 1, "`{old}` in {path}");
        self.file(path, text.replace(old, new))
    }

    /// Writes or replaces a file.
    pub fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.folder().join(path);
        std::fs::create_dir_all(path.parent().expect("a file is in a folder"))
            .and_then(|()| std::fs::write(&path, contents))
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        self
    }

    /// Adds lines to a table of `Cargo.toml`.
    pub fn manifest(mut self, table: &str, lines: &str) -> Self {
        *self.tables.entry(table.into()).or_default() += &format!("{lines}\n");
        let text: String =
            self.tables.iter().map(|(name, lines)| format!("[{name}]\n{lines}\n")).collect();
        self.file("Cargo.toml", text)
    }

    /// Adds a dependency, such as `half = "2"`.
    pub fn dependency(self, line: &str) -> Self {
        self.manifest("dependencies", line)
    }

    /// Adds `build.rs`, and `lanework-build` for it to call.
    pub fn build_script(self, source: &str) -> Self {
        self.manifest("build-dependencies", &lanework_build()).file("build.rs", source)
    }

    /// Sets a variable for cargo.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.insert(name.into(), Some(value.as_ref().into()));
        self
    }

    /// Hides a variable from cargo.
    pub fn without_env(mut self, name: &str) -> Self {
        self.environment.insert(name.into(), None);
        self
    }

    /// Shares neither a target folder nor compiled kernels with any other build.
    pub fn cold(self) -> Self {
        self.own_target_folder().without_env("LANEWORK_CACHE")
    }

    /// Shares no target folder with any other build.
    pub fn own_target_folder(mut self) -> Self {
        self.target_folder = self.folder().join("target");
        self
    }

    /// Where the crate is.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs cargo in the crate.
    pub fn cargo(&self, arguments: &[&str]) -> Outcome {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).current_dir(self.folder());
        cargo.env("CARGO_TARGET_DIR", &self.target_folder).env("CARGO_TERM_COLOR", "never");
        for (name, value) in &self.environment {
            match value {
                Some(value) => cargo.env(name, value),
                None => cargo.env_remove(name),
            };
        }
        run(&mut cargo)
    }

    /// Builds the crate with these further arguments. It must have no errors or warnings.
    #[track_caller]
    pub fn build(&self, arguments: &[&str]) -> Program {
        self.build_program(&self.name, arguments)
    }

    /// Like [`Self::build`], for the executable at this path in the profile's folder.
    #[track_caller]
    pub fn build_program(&self, name: &str, arguments: &[&str]) -> Program {
        let outcome = self.cargo(&[&["build"], arguments].concat()).succeeded();
        assert!(!outcome.stderr.lines().any(|line| line.starts_with("warning")), "{outcome}");
        let profile = if arguments.contains(&"--release") { "release" } else { "debug" };
        let compiled =
            outcome.stderr.lines().filter_map(|line| line.trim().strip_prefix("Compiling "));
        Program {
            path: self.target_folder.join(profile).join(name),
            compiled: compiled.map(String::from).collect(),
        }
    }
}
