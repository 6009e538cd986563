//! One of a job's output streams.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

use memmap2::MmapMut;

/// No limit is taken to be higher than this, because the room is reserved at once.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub(crate) struct Capture {
    pipe: Option<PipeReader>,
    /// One byte more than the limit. The next job is a fork of this process, so this is kept out
    /// of the heap, where a trace of it would stay and a sanitizer would fill all of it.
    room: MmapMut,
    length: usize,
}

impl Capture {
    pub(crate) fn new(limit: u64) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        let room = MmapMut::map_anon(limit.min(MOST_BYTES) as usize + 1)?;
        Ok((Self { pipe: Some(reader), room, length: 0 }, writer))
    }

    /// The pipe, while more may come from it.
    pub(crate) fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Reads what has arrived, without waiting.
    pub(crate) fn drain(&mut self) -> io::Result<()> {
        while let Some(mut pipe) = self.pipe.as_ref().filter(|_| !self.overflowed()) {
            match pipe.read(&mut self.room[self.length..]) {
                Ok(0) => self.pipe = None,
                Ok(read) => self.length += read,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub(crate) fn overflowed(&self) -> bool {
        self.length == self.room.len()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.room[..self.length.min(self.room.len() - 1)]
    }
}
