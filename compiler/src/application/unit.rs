//! The crate that rustc is compiling.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::package::text;
use crate::cargo_variable;
use crate::error::{Error, Result};

/// One run of rustc on the package's own code.
pub struct Unit {
    /// As `CARGO_CRATE_NAME` has it.
    pub name: String,
    /// Cargo's, which differs with the features of every dependency.
    pub hash: String,
    /// The arguments that tell this run from any other. Two checkouts of a package have the same hash, but not
    /// the same folders of dependencies.
    pub marks: Vec<OsString>,
    /// Whether `cfg(test)` holds.
    pub is_test: bool,
    root: PathBuf,
}

impl Unit {
    pub fn new(arguments: &[OsString]) -> Result<Self> {
        let marks = marks(arguments);
        let arguments: Vec<_> = arguments.iter().map(|text| text.to_string_lossy()).collect();
        let hash = arguments.iter().find_map(|text| text.strip_prefix("metadata="));
        // Cargo puts the root before any option whose value is a path.
        let folder = PathBuf::from(cargo_variable("LANEWORK_RUSTC_DIR")?);
        let mut paths = arguments
            .iter()
            .skip_while(|&text| text != "--crate-name")
            .skip(2)
            .map(|text| folder.join(&**text));
        let root = paths.find(|path| path.is_file()).and_then(|path| path.canonicalize().ok());
        let (hash, root) = hash.zip(root).ok_or(Error::UnknownCommand)?;
        Ok(Self {
            name: cargo_variable("CARGO_CRATE_NAME")?.to_string_lossy().into_owned(),
            hash: hash.into(),
            marks,
            is_test: arguments.iter().any(|text| text == "--test")
                || arguments.windows(2).any(|pair| pair == ["--cfg", "test"]),
            root,
        })
    }

    /// Tells it from the package's other crates, whatever the command.
    pub fn lasting_name(&self) -> String {
        let root = xxhash_rust::xxh3::xxh3_64(self.root.as_os_str().as_encoded_bytes());
        format!("{}-{root:016x}{}", self.name, if self.is_test { "-test" } else { "" })
    }

    /// Whether this is the crate that cargo reports.
    pub fn is(&self, artifact: &Value) -> bool {
        let target = &artifact["target"];
        text(&target["name"]).replace('-', "_") == self.name
            && artifact["profile"]["test"] == self.is_test
            && Path::new(text(&target["src_path"])).canonicalize().is_ok_and(|at| at == self.root)
    }
}

pub fn marks(arguments: &[OsString]) -> Vec<OsString> {
    let first_with = |prefix: &str| {
        arguments.iter().find(|text| text.as_encoded_bytes().starts_with(prefix.as_bytes()))
    };
    ["metadata=", "dependency="].into_iter().filter_map(first_with).cloned().collect()
}
