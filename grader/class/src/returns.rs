//! One zip of everybody's files, named so that an LMS hands each to its student.

use std::io;

use flate2::write::GzEncoder;
use grader::Layout;
use support::file::zip;
use support::{Context, Result};

use crate::origin::ANONYMOUS;
use crate::tree::archive_stem;

/// Where a student's file goes in the zip.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Address {
    /// For no LMS: the file's name without its extension.
    Named(String),
    Moodle {
        name: String,
        participant: String,
    },
    /// Canvas shows the file under the name of the student's own `attachment`.
    Canvas {
        name: String,
        user: String,
        attachment: (String, String),
    },
}

impl Address {
    /// The attachment under whose name feedback can be opened: code, or else a zip or a gzipped tar.
    pub(crate) fn in_canvas(
        name: &str,
        user: &str,
        attachments: &[(String, String)],
        layout: &Layout,
    ) -> Option<Self> {
        let ends_in =
            |file: &str, kinds: &[&str]| kinds.iter().any(|it| file.to_lowercase().ends_with(it));
        let is_text =
            |(_, file): &&(String, String)| layout.is_code(file) || ends_in(file, &[".txt", ".md"]);
        let is_archive = |(_, file): &&(String, String)| ends_in(file, &[".zip", ".gz", ".tgz"]);
        let attachment =
            attachments.iter().find(is_text).or(attachments.iter().find(is_archive))?;
        Some(Self::Canvas { name: name.into(), user: user.into(), attachment: attachment.clone() })
    }

    fn file(&self, file: &str, content: Vec<u8>) -> Result<(String, Vec<u8>)> {
        let plain = |name: &str, gap| {
            name.replace(|c: char| c == '_' || c == '/' || c == '\\' || c.is_control(), gap)
        };
        Ok(match self {
            Self::Named(stem) => {
                (format!("{stem}{}", &file[file.rfind('.').unwrap_or(0)..]), content)
            }
            Self::Moodle { name, participant } => {
                let name = plain(name.trim_start_matches('.'), " ");
                let name = if name.is_empty() { "Participant" } else { &name };
                (format!("{name}_{participant}_assignsubmission_file/{file}"), content)
            }
            Self::Canvas { name, user, attachment: (attachment, theirs) } => {
                // Canvas would take a number in the name for the user's id.
                let name = Some(plain(name, ""))
                    .filter(|it| it == ANONYMOUS || it.contains(char::is_alphabetic));
                let start = format!("{}_{user}_{attachment}", name.as_deref().unwrap_or("student"));
                match archive_stem(theirs) {
                    None => (format!("{start}_{file}"), content),
                    Some(_) if theirs.to_lowercase().ends_with(".zip") => {
                        (format!("{start}_feedback.zip"), zip([(file, content)])?)
                    }
                    Some(_) => (
                        format!("{start}_feedback.tar.gz"),
                        tarball(file, &content).or_machine("make a tarball")?,
                    ),
                }
            }
        })
    }

    /// A zip in which each student has a `file` of that name.
    pub fn zip(file: &str, contents: impl IntoIterator<Item = (Self, Vec<u8>)>) -> Result<Vec<u8>> {
        let files = contents.into_iter().map(|(address, content)| address.file(file, content));
        zip(files.collect::<Result<Vec<_>>>()?)
    }
}

fn tarball(name: &str, content: &[u8]) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::default()));
    let mut header = tar::Header::new_gnu();
    header.set_size(content.len() as u64);
    header.set_mode(0o644);
    tar.append_data(&mut header, name, content)?;
    tar.into_inner()?.finish()
}
