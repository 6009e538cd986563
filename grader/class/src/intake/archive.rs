//! Zips and tarballs.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;
use tar::EntryType;
use zip::ZipArchive;

use super::flag::{Fault, Flag};
use super::gather::{self, Gathered, MAX_UNPACKED_MIB, MIB};
use crate::tree::{FOREIGN, Kind, tidy};

/// Enough to read what `xz -9` writes. An archive can ask for any amount.
const XZ_KIB: u32 = 80 << 10;

/// Adds the files of the archive `path` below that path. Its first bytes tell its format, because
/// people rename archives.
pub(super) fn unpack(path: &str, content: &[u8], into: &mut Gathered) -> Result<(), Flag> {
    let mut archive = Unpacker { path, into };
    let named = |kinds: &[&str]| kinds.iter().any(|kind| path.to_lowercase().ends_with(kind));
    match content {
        [] => Err(Fault::Empty.because(format_args!("{path} has no bytes in it"))),
        _ if content.get(257..262) == Some(b"ustar") => archive.tar(content),
        [b'P', b'K', ..] => archive.zip(content),
        [0x1f, 0x8b, ..] => archive.tar(MultiGzDecoder::new(content)),
        [b'B', b'Z', b'h', ..] => archive.tar(MultiBzDecoder::new(content)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            archive.tar(XzReader::new_mem_limit(content, true, XZ_KIB))
        }
        _ if named(&FOREIGN) => Err(Fault::Refused
            .because(format_args!("{path} is not a zip, or a tarball in gzip, bzip2 or xz"))),
        _ if named(&["tar"]) => archive.tar(content),
        _ => Err(damaged(path, "it is not an archive")),
    }
}

struct Unpacker<'a> {
    path: &'a str,
    into: &'a mut Gathered,
}

impl Unpacker<'_> {
    fn zip(&mut self, content: &[u8]) -> Result<(), Flag> {
        let path = self.path;
        let broken = |error| damaged(path, error);
        let mut zip = ZipArchive::new(Cursor::new(content))
            .map_err(|_| damaged(path, "its end is missing or spoilt"))?;
        self.into.count(zip.len())?;
        if zip.has_duplicate_names() {
            return Err(Fault::Ambiguous.because(format_args!("{path} has two files of one name")));
        }
        for index in 0..zip.len() {
            let mut member = zip.by_index(index).map_err(broken)?;
            let kind = match member.size() {
                _ if member.is_dir() => Kind::Folder,
                _ if member.is_symlink() => Kind::Link,
                size => Kind::File { size },
            };
            let name = tidy(&member.name().map_err(broken)?);
            self.add(&name, kind, &mut member)?;
        }
        Ok(())
    }

    fn tar(&mut self, content: impl Read) -> Result<(), Flag> {
        let path = self.path;
        let broken = |error| damaged(path, error);
        // Long names and padding are in no entry's size, so the stream has a bound of its own.
        let mut tar = tar::Archive::new(content.take((MAX_UNPACKED_MIB + 16) * MIB));
        for member in tar.entries().map_err(broken)? {
            let mut member = member.map_err(broken)?;
            self.into.count(1)?;
            let kind = match member.header().entry_type() {
                EntryType::Directory | EntryType::XGlobalHeader => Kind::Folder,
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    Kind::File { size: member.size() }
                }
                _ => Kind::Link,
            };
            let name = tidy(&String::from_utf8_lossy(&member.path_bytes()));
            self.add(&name, kind, &mut member)?;
        }
        // A compressed stream's checksum comes last.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop).map_err(broken)
    }

    fn add(&mut self, name: &str, kind: Kind, content: &mut dyn Read) -> Result<(), Flag> {
        if name.starts_with('/') && name != "/" {
            return Err(gather::escapes(name));
        }
        self.into.has_packed_clone |= name.split('/').any(|part| part == ".git");
        if let Kind::File { size } = kind {
            self.into.count_unpacked(size)?;
        }
        let Some(path) = gather::admit(&format!("{}/{name}", self.path))? else { return Ok(()) };
        match kind {
            Kind::Link => self.into.add_link(&path),
            Kind::File { size } if self.into.wants(&path, size)? => {
                let content = gather::read_exactly(content, size);
                self.into.keep(path, content.map_err(|error| damaged(self.path, error))?)
            }
            Kind::File { .. } | Kind::Folder => Ok(()),
        }
    }
}

fn damaged(path: &str, error: impl Display) -> Flag {
    Fault::Damaged.because(format_args!("{path} cannot be unpacked ({error})"))
}
