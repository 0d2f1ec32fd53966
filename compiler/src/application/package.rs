//! The package whose build script is running.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::inner::cargo;
use crate::cargo_variable;
use crate::error::{At, Error, Result};
use crate::toolchain::run;

pub struct Package {
    pub folder: PathBuf,
    pub features: BTreeSet<String>,
    pub name: String,
}

impl Package {
    pub fn current() -> Result<Self> {
        let variable =
            |name| cargo_variable(name).map(|value| value.to_string_lossy().into_owned());
        let features = variable("CARGO_CFG_FEATURE")?
            .split(',')
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect();
        Ok(Self {
            folder: cargo_variable("CARGO_MANIFEST_DIR")?.into(),
            features,
            name: variable("CARGO_PKG_NAME")?,
        })
    }

    /// Describes a workspace's members. It resolves nothing, so it needs no network.
    pub fn metadata(folder: &Path, options: &[OsString]) -> Result<Value> {
        let json = run(cargo(folder)?
            .args(["metadata", "--no-deps", "--format-version=1"])
            .args(options))?;
        serde_json::from_str(&json)
            .map_err(|error| Error::Command { program: "cargo".into(), output: error.to_string() })
    }

    pub fn is_at(&self, manifest_path: &Value) -> bool {
        Path::new(text(manifest_path)).parent() == Some(&self.folder)
    }

    /// The names of this package and of all that it may depend on, from a workspace's lock file.
    pub fn with_dependencies(
        &self,
        metadata: &Value,
        with_tests: bool,
    ) -> Result<BTreeSet<String>> {
        // The lock file lists members' development dependencies among their others.
        let only_for_tests = |name: &str, dependency: &str| {
            let member =
                items(&metadata["packages"]).iter().filter(|member| member["name"] == name);
            let mut uses = member
                .flat_map(|member| items(&member["dependencies"]))
                .filter(|used| used["name"] == dependency)
                .peekable();
            !(with_tests && name == self.name)
                && uses.peek().is_some()
                && uses.all(|used| used["kind"] == "dev")
        };
        let path = Path::new(text(&metadata["workspace_root"])).join("Cargo.lock");
        let lock: toml::Table = std::fs::read_to_string(&path)
            .and_then(|text| text.parse().map_err(std::io::Error::other))
            .at(&path)?;
        let list = |value: Option<&toml::Value>| {
            value.and_then(toml::Value::as_array).cloned().unwrap_or_default()
        };
        let packages = list(lock.get("package"));
        let (mut names, mut pending) = (BTreeSet::new(), vec![self.name.clone()]);
        while let Some(name) = pending.pop() {
            if names.insert(name.clone()) {
                let versions = packages.iter().filter(|package| {
                    package.get("name").and_then(toml::Value::as_str) == Some(&name)
                });
                let dependencies = versions.flat_map(|package| list(package.get("dependencies")));
                let dependencies = dependencies.filter_map(|dependency| {
                    Some(dependency.as_str()?.split(' ').next()?.to_owned())
                });
                pending
                    .extend(dependencies.filter(|dependency| !only_for_tests(&name, dependency)));
            }
        }
        Ok(names)
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
