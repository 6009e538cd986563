//! Files and folders, on disk or inside the class's zip, opened only when they are wanted.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use support::text::file_name;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

const READABLE: [&str; 8] = ["zip", "tar", "gz", "tgz", "bz2", "tbz2", "xz", "txz"];
pub(crate) const FOREIGN: [&str; 4] = ["7z", "rar", "zst", "lz"];

type SharedZip = Arc<Mutex<ZipArchive<BufReader<File>>>>;

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    place: Place,
}

#[derive(Debug, Clone)]
enum Place {
    Disk(PathBuf),
    ZippedFile(SharedZip, usize),
    /// Everything below it: the path from there, and the index in the zip.
    ZippedFolder(SharedZip, Vec<(String, usize)>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Folder,
    File {
        size: u64,
    },
    /// A link, a pipe or a device: nothing that is safe to open.
    Link,
}

impl Entry {
    /// Whatever is at `path`, which may itself be reached through a link.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let name = tidy(&path.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self { name, place: Place::Disk(path.canonicalize()?) })
    }

    /// The zip at `path`, as a folder.
    pub(crate) fn zip(path: &Path) -> io::Result<Self> {
        let zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let names = zip
            .file_names()
            .enumerate()
            .map(|(index, name)| Ok((tidy(name?.trim_start_matches('/')), index)));
        let members = names.collect::<io::Result<_>>()?;
        Ok(Self { name: String::new(), place: Place::ZippedFolder(Arc::new(zip.into()), members) })
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Place::Disk(path) = &self.place { Some(path) } else { None }
    }

    /// What this is a link to, if it is one.
    #[must_use]
    pub(crate) fn followed(self) -> Self {
        let target = self.path().and_then(|path| path.canonicalize().ok());
        Self { place: target.map_or(self.place, Place::Disk), ..self }
    }

    #[must_use]
    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub(crate) fn is_zipped(&self) -> bool {
        self.path().is_none()
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.kind().is_ok_and(|kind| kind == Kind::Folder)
    }

    pub(crate) fn kind(&self) -> io::Result<Kind> {
        Ok(match &self.place {
            Place::Disk(path) => match path.symlink_metadata()? {
                found if found.is_dir() => Kind::Folder,
                found if found.is_file() => Kind::File { size: found.len() },
                _ => Kind::Link,
            },
            Place::ZippedFile(zip, index) => {
                let zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                let member = zip.by_index_data(*index)?;
                if member.is_symlink() { Kind::Link } else { Kind::File { size: member.size() } }
            }
            Place::ZippedFolder(..) => Kind::Folder,
        })
    }

    /// What a folder holds, by name, without its litter.
    pub(crate) fn children(&self) -> io::Result<Vec<Self>> {
        let mut children = match &self.place {
            Place::Disk(path) => {
                let child = |found: fs::DirEntry| Self {
                    name: found.file_name().to_string_lossy().nfc().collect(),
                    place: Place::Disk(found.path()),
                };
                fs::read_dir(path)?.map(|found| found.map(child)).collect::<io::Result<_>>()?
            }
            Place::ZippedFolder(zip, members) => zipped_children(zip, members),
            Place::ZippedFile(..) => return Err(io::ErrorKind::NotADirectory.into()),
        };
        children.retain(|child| !is_litter(&child.name));
        children.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    pub(crate) fn read<T>(&self, take: impl FnOnce(&mut dyn Read) -> T) -> io::Result<T> {
        match &self.place {
            Place::Disk(path) => Ok(take(&mut File::open(path)?)),
            Place::ZippedFile(zip, index) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                Ok(take(&mut zip.by_index(*index)?))
            }
            Place::ZippedFolder(..) => Err(io::ErrorKind::IsADirectory.into()),
        }
    }
}

fn zipped_children(zip: &SharedZip, members: &[(String, usize)]) -> Vec<Entry> {
    let mut children = Vec::new();
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for (path, index) in members {
        let path = path.trim_start_matches("./");
        match path.split_once('/') {
            Some((folder, rest)) => folders.entry(folder).or_default().push((rest.into(), *index)),
            None if path.is_empty() => {}
            None => children.push((path, Place::ZippedFile(zip.clone(), *index))),
        }
    }
    let folder = |(name, below)| (name, Place::ZippedFolder(zip.clone(), below));
    children.extend(folders.into_iter().map(folder));
    children.into_iter().map(|(name, place)| Entry { name: name.to_owned(), place }).collect()
}

/// A path from an archive, spelled one way: macOS splits accents off, and Windows writes `\`.
pub(crate) fn tidy(path: &str) -> String {
    path.replace('\\', "/").nfc().collect()
}

/// Whether a file or a folder of this name is left by a system or a tool, and is nobody's work.
pub(crate) fn is_litter(name: &str) -> bool {
    let hidden = name.starts_with('.') && name != "." && name != "..";
    hidden || ["__MACOSX", "CMakeFiles", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// The name without `.zip` or `.tar.gz`, if it is an archive's.
pub(crate) fn archive_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let known = READABLE.iter().chain(&FOREIGN).any(|known| extension.eq_ignore_ascii_case(known));
    known.then(|| stem.strip_suffix(".tar").unwrap_or(stem))
}

/// It is empty or ends in `/`.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}
