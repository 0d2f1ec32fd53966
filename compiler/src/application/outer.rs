//! Works out what the cargo that runs rustc was asked to build.
//!
//! A dependency's features, and so perhaps the layout of its types, depend on every package of the build.
//! Cargo tells a crate none of that, but its command line does.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::inner::cargo;
use super::unit::Unit;
use crate::error::{At, Error, Result};
use crate::toolchain::run;

/// The outer command, as far as it decides how dependencies are resolved.
#[derive(Debug, Default, PartialEq)]
pub struct Outer {
    pub folder: PathBuf,
    /// Options that say where the workspace is and how to read it.
    pub workspace: Vec<OsString>,
    /// Options that choose packages.
    pub packages: Vec<OsString>,
    pub features: Vec<OsString>,
    /// Whether development dependencies take part.
    pub with_tests: bool,
    /// Whether it may build outside its workspace, where it cannot be repeated.
    pub builds_a_copy: bool,
}

/// What each of cargo's aliases stands for.
type Aliases = BTreeMap<OsString, Vec<OsString>>;

impl Outer {
    /// The command of the cargo whose child is compiling `unit`. That need not be an ancestor of this
    /// process: a compiler cache runs rustc from a server.
    pub fn compiling(unit: &Unit) -> Result<Self> {
        let (folder, arguments) = cargo_running(&unit.marks)?;
        let aliases = aliases(&run(cargo(&folder)?.args(["--list", "--color=never"]))?);
        Ok(Self::parse(folder, arguments.into_iter().skip(1).collect(), aliases))
    }

    fn parse(folder: PathBuf, mut arguments: VecDeque<OsString>, mut aliases: Aliases) -> Self {
        let mut outer = Self { folder, ..Self::default() };
        let mut subcommand = None;
        while let Some(argument) = arguments.pop_front().filter(|argument| argument != "--") {
            let (name, attached) = split_option(argument.as_bytes());
            let mut value = || {
                attached
                    .map(|value| OsStr::from_bytes(value).to_owned())
                    .or_else(|| arguments.pop_front_if(|next| !next.as_bytes().starts_with(b"-")))
            };
            let mut with_value = |name: &str| {
                [Some(name.into()), value()].into_iter().flatten().collect::<Vec<OsString>>()
            };
            match name {
                b"--manifest-path" => outer.workspace.extend(with_value("--manifest-path")),
                b"--config" => outer.workspace.extend(with_value("--config")),
                b"--path" => {
                    let manifest = value().map(|path| Path::new(&path).join("Cargo.toml").into());
                    outer.workspace.extend(
                        manifest
                            .into_iter()
                            .flat_map(|manifest| ["--manifest-path".into(), manifest]),
                    );
                }
                b"--offline" | b"--frozen" => outer.workspace.push("--offline".into()),
                b"-p" | b"--package" => outer.packages.extend(with_value("--package")),
                b"--exclude" => outer.packages.extend(with_value("--exclude")),
                b"--workspace" | b"--all" => outer.packages.push("--workspace".into()),
                b"-F" | b"--features" => outer.features.extend(with_value("--features")),
                b"--all-features" | b"--no-default-features" => {
                    outer.features.push(argument.clone())
                }
                b"--all-targets" | b"--tests" | b"--examples" | b"--benches" => {
                    outer.with_tests = true;
                }
                b"--test" | b"--example" | b"--bench" => {
                    value();
                    outer.with_tests = true;
                }
                b"--bin" | b"--color" | b"--jobs" | b"--message-format" | b"--profile"
                | b"--target" | b"--target-dir" | b"-j" | b"-Z" | b"-C" => drop(value()),
                _ if name.starts_with(b"-") => {}
                // The rest is for the program.
                _ if subcommand == Some("run".into()) => break,
                _ if subcommand.is_none() => match aliases.remove(&argument) {
                    Some(words) => {
                        words.into_iter().rev().for_each(|word| arguments.push_front(word))
                    }
                    None => subcommand = Some(argument),
                },
                _ => {}
            }
        }
        let is_among = |names: &[&str]| names.iter().any(|name| subcommand == Some(name.into()));
        // `fix` takes all targets unless it is told otherwise.
        outer.with_tests |= is_among(&["test", "bench", "fix"]);
        outer.builds_a_copy = is_among(&["install", "package", "publish"]);
        outer
    }
}

/// The folder and the command line of the cargo whose child has all of `marks` among its arguments.
fn cargo_running(marks: &[OsString]) -> Result<(PathBuf, Vec<OsString>)> {
    let is_marked = |process: &PathBuf| {
        let arguments = command_line(process);
        marks.iter().all(|mark| arguments.contains(mark))
    };
    let processes = Path::new("/proc").read_dir().at(Path::new("/proc"))?;
    let children = processes.filter_map(|entry| Some(entry.ok()?.path())).filter(is_marked);
    children
        .filter_map(|child| Some(Path::new("/proc").join(status(&child, "PPid:")?)))
        .filter(|parent| status(parent, "Name:").is_some_and(|name| name.contains("cargo")))
        // `cargo fix` and others also stand between cargo and rustc.
        .filter(|parent| !is_marked(parent))
        .find_map(|parent| Some((parent.join("cwd").read_link().ok()?, command_line(&parent))))
        .filter(|(_, arguments)| !arguments.is_empty())
        .ok_or(Error::UnknownCommand)
}

/// Empty if the process has ended.
fn command_line(process: &Path) -> Vec<OsString> {
    let bytes = std::fs::read(process.join("cmdline")).unwrap_or_default();
    let words = bytes.strip_suffix(&[0]).into_iter().flat_map(|all| all.split(|&byte| byte == 0));
    words.map(|word| OsStr::from_bytes(word).to_owned()).collect()
}

fn status(process: &Path, field: &str) -> Option<String> {
    let text = std::fs::read_to_string(process.join("status")).ok()?;
    Some(text.lines().find_map(|line| line.strip_prefix(field))?.trim().into())
}

/// Reads what `cargo --list` prints.
fn aliases(list: &str) -> Aliases {
    let words = |text: &str| text.split_whitespace().map(OsString::from).collect();
    let lines = list.lines().filter_map(|line| line.split_once(" alias: "));
    lines.map(|(name, meaning)| (name.trim().into(), words(meaning))).collect()
}

/// Splits `--name=value` and `-pvalue`.
fn split_option(argument: &[u8]) -> (&[u8], Option<&[u8]>) {
    match argument {
        [b'-', b'-', ..] => match argument.iter().position(|&byte| byte == b'=') {
            Some(equals) => (&argument[..equals], Some(&argument[equals + 1..])),
            None => (argument, None),
        },
        [b'-', _, b'=', value @ ..] | [b'-', _, value @ ..] if !value.is_empty() => {
            (&argument[..2], Some(value))
        }
        _ => (argument, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(command: &str) -> Outer {
        let aliases =
            aliases("Installed Commands:\n  r    alias: run\n  wide    alias: r -F a/wide");
        Outer::parse(PathBuf::new(), command.split(' ').map(OsString::from).collect(), aliases)
    }

    #[test]
    fn only_what_decides_resolution_is_kept() {
        let outer = parse(
            "--color always test --release -pa --package=b -F x,y --frozen --no-default-features -- -p c",
        );
        assert_eq!(outer.packages, ["--package", "a", "--package", "b"]);
        assert_eq!(outer.features, ["--features", "x,y", "--no-default-features"]);
        assert_eq!(outer.workspace, ["--offline"]);
        assert!(outer.with_tests);
    }

    #[test]
    fn aliases_are_expanded_and_a_programs_arguments_are_not_cargos() {
        let outer = parse("wide --bin tool -p a input -p 3");
        assert_eq!(outer.features, ["--features", "a/wide"]);
        assert_eq!(outer.packages, ["--package", "a"]);
    }

    #[test]
    fn two_checkouts_that_build_at_once_each_find_their_own_cargo() {
        use std::io::Read;
        use std::process::{Command, Stdio};

        let checkouts = [(); 2].map(|()| {
            let folder = tempfile::tempdir().unwrap();
            let (path, cargo) =
                (folder.path().canonicalize().unwrap(), folder.path().join("cargo"));
            std::os::unix::fs::symlink("/bin/sh", &cargo).unwrap();
            let rustc = r#"sh -c 'echo; read line' metadata=same "dependency=$(pwd -P)"; true"#;
            let mut cargo = Command::new(cargo);
            cargo
                .args(["-c", rustc])
                .current_dir(&path)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped());
            let mut cargo = cargo.spawn().unwrap();
            cargo.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            (path, cargo, folder)
        });
        for (path, ..) in &checkouts {
            let arguments =
                ["metadata=same".into(), format!("dependency={}", path.display()).into()];
            assert_eq!(
                &cargo_running(&crate::application::unit::marks(&arguments)).unwrap().0,
                path
            );
        }
        checkouts
            .into_iter()
            .for_each(|(_, mut cargo, _)| assert!(cargo.wait().unwrap().success()));
    }

    #[test]
    fn an_installed_path_is_the_workspace() {
        let outer = parse("install --path app");
        assert_eq!(outer.workspace, ["--manifest-path", "app/Cargo.toml"]);
        assert!(!outer.with_tests);
    }
}
