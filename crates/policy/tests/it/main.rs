mod config;
mod guards;
mod paths;
mod redaction;
mod sandbox;

use std::{fs, path::PathBuf};

use mobiloop_outcome::Result;
use mobiloop_policy::{Config, Env};
use tempfile::TempDir;

/// A workspace, in a folder that stands for the rest of the machine.
struct Project {
    outside: TempDir,
}

impl Project {
    fn new() -> Self {
        let outside = TempDir::new().unwrap();
        fs::create_dir(outside.path().join("app")).unwrap();
        Self { outside }
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.outside.path().join("app").join(relative)
    }

    fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    fn load(&self, variables: &[(&str, &str)]) -> Result<Config> {
        Config::load(Env::new(self.path(""), variables.iter().copied()))
    }

    fn config(&self) -> Config {
        self.load(&[]).unwrap()
    }

    /// With a file that the host names.
    fn load_file(&self, content: impl AsRef<[u8]>) -> Result<Config> {
        self.write("../host.json", content);
        self.load(&[("MOBILOOP_CONFIG", "../host.json")])
    }
}
