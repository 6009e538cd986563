//! A tree of files in memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use derive_more::{Deref, DerefMut, IntoIterator};
use support::cache::Key;
use support::{Context, Result, text};
use walkdir::{DirEntry, WalkDir};

/// No one file of a lab or a submission may be larger.
const FILE_LIMIT_MIB: u64 = 8;

/// Contents by relative path, with `/` between folders.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deref, DerefMut, IntoIterator)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Reads every file below `folder` but the hidden ones.
    pub fn read(folder: &Path) -> Result<Self> {
        Self::read_where(folder, |_| true)
    }

    /// The same, entering only the folders and reading only the files that are `wanted`.
    pub fn read_where(folder: &Path, wanted: impl Fn(&DirEntry) -> bool) -> Result<Self> {
        let visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let action = format!("read {}", folder.display());
        let mut files = Self::default();
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| visible(entry) && wanted(entry)) {
            let path = entry.or_input(&action)?.into_path();
            let name = path.strip_prefix(folder).or_machine(&action)?.to_string_lossy();
            if path.is_file() {
                files.insert(name.into(), text::read_file(&path, FILE_LIMIT_MIB)?);
            }
        }
        Ok(files)
    }

    /// Writes the tree into `folder`, over whatever is there.
    pub fn write(&self, folder: &Path) -> Result<()> {
        for (name, content) in self.iter() {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, content))
                .or_input(format_args!("write {}", path.display()))?;
        }
        Ok(())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(|content| text::decode(content))
    }

    /// The files below `folder`, named from there.
    pub fn below(&self, folder: &str) -> Self {
        let prefix = format!("{folder}/");
        self.range(prefix.clone()..)
            .map_while(|(name, content)| Some((name.strip_prefix(&prefix)?, content.clone())))
            .collect()
    }

    /// The same files, moved into `folder`.
    #[must_use]
    pub fn inside(self, folder: &str) -> Self {
        self.into_iter().map(|(name, content)| (format!("{folder}/{name}"), content)).collect()
    }

    /// These files and those of `other`, which wins where both have a name.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.extend(other);
        self
    }

    /// The same files as clean text, however they were saved.
    #[must_use]
    pub fn decoded(self) -> Self {
        self.into_iter().map(|(name, content)| (name, text::decode(&content))).collect()
    }

    /// The same for those that are text at all. The others stay as they are.
    #[must_use]
    pub(crate) fn text_decoded(self) -> Self {
        let clean = |content: Vec<u8>| text::decode_if_text(&content).map_or(content, Into::into);
        self.into_iter().map(|(name, content)| (name, clean(content))).collect()
    }

    pub fn digest(&self) -> String {
        Key::default().files(self).to_string()
    }
}

impl<N: Into<String>, C: Into<Vec<u8>>> FromIterator<(N, C)> for Files {
    fn from_iter<I: IntoIterator<Item = (N, C)>>(files: I) -> Self {
        Self(files.into_iter().map(|(name, content)| (name.into(), content.into())).collect())
    }
}
