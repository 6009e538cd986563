use std::io::{Cursor, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use grader::{Files, Lab};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

pub(crate) type Tree<'a> = &'a [(&'a str, &'a [u8])];

pub(crate) const CODE: &[u8] = b"int twice(int n) { return 2 * n; }\n";
pub(crate) const OTHER_CODE: &[u8] = b"int twice(int n) { return n; }\n";

pub(crate) fn lab() -> Lab {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/course/labs/double");
    Lab::of_files("double", Files::read(&folder).unwrap()).unwrap()
}

pub(crate) fn folder(tree: Tree<'_>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    Files::from_iter(tree.iter().copied()).write(folder.path()).unwrap();
    folder
}

pub(crate) fn zip(tree: Tree<'_>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in tree {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A header with `name` exactly as it is given, which the `tar` crate's own setter would check.
pub(crate) fn tar_header(name: &str, kind: tar::EntryType, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

pub(crate) fn tar(tree: Tree<'_>) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in tree {
        tar.append(&tar_header(name, tar::EntryType::Regular, content.len() as u64), *content)
            .unwrap();
    }
    tar.into_inner().unwrap()
}

pub(crate) fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}
