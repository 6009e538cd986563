//! One of a job's output streams.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::buffer::spare_capacity;
use rustix::io::Errno;

/// No limit is taken to be higher than this, because the room is reserved at once.
const MOST_BYTES: u64 = 256 << 20;

/// The next job is a fork of this process, so the bytes never move and are wiped after use.
#[derive(Debug)]
pub struct Capture {
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    limit: usize,
}

impl Capture {
    pub fn new(limit: u64) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        let limit = limit.min(MOST_BYTES) as usize;
        Ok((Self { pipe: Some(reader), bytes: Vec::with_capacity(limit + 1), limit }, writer))
    }

    /// The pipe, while more may come from it.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.pipe.as_ref().map(AsFd::as_fd)
    }

    /// Reads what has arrived, without waiting.
    pub fn drain(&mut self) -> io::Result<()> {
        while let Some(pipe) = self.pipe.as_ref().filter(|_| !self.overflowed()) {
            match rustix::io::read(pipe, spare_capacity(&mut self.bytes)) {
                Ok(0) => self.pipe = None,
                Ok(_) | Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    pub fn overflowed(&self) -> bool {
        self.bytes.len() > self.limit
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len().min(self.limit)]
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.bytes.fill(0);
        std::hint::black_box(&self.bytes);
    }
}
