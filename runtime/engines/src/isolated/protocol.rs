//! What the two processes say to each other, through one file: the job, and then the worker's
//! messages, a line each. Whatever was written before a crash is still there after it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use super::{Job, Outline, Processes};
use crate::shim::Detail;
use crate::{Engine, Error, Event, Reference, Times};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    /// The worker starts on this step of loading, so that a crash can be laid at its door.
    Loading(String),
    /// The job cannot run on any engine.
    Rejected {
        cause: String,
        help: Option<String>,
    },
    Loaded(Vec<Outline>),
    /// An event, and how many bytes the program had printed by then.
    Event {
        event: Event,
        printed: u64,
    },
    References(Vec<Reference>),
    Processes(Processes),
    Detail(Detail),
    /// With this wait status, while the JIT lives on.
    ExecutorEnded(i32),
    /// LLVM is about to abort.
    Fatal(String),
    Finished(Result<Times, Error>),
}

/// The sources follow it as they are, because they may be large and binary.
type Header<J> = (Engine, J, Vec<usize>);

/// Returns where the worker's messages will start.
pub(crate) fn write_job(mut channel: &File, engine: Engine, job: &Job) -> io::Result<u64> {
    let lengths = job.sources.iter().map(|source| source.bytes.len()).collect();
    let header: Header<&Job> = (engine, job, lengths);
    write_line(channel, &header)?;
    for source in &job.sources {
        channel.write_all(&source.bytes)?;
    }
    channel.stream_position()
}

/// Leaves the channel at its end, ready for messages.
pub(crate) fn read_job(mut channel: &File) -> io::Result<(Engine, Job)> {
    channel.rewind()?;
    let (mut reader, mut line) = (BufReader::new(channel), String::new());
    reader.read_line(&mut line)?;
    let (engine, mut job, lengths): Header<Job> = serde_json::from_str(&line)?;
    for (source, length) in job.sources.iter_mut().zip(lengths) {
        source.bytes.resize(length, 0);
        reader.read_exact(&mut source.bytes)?;
    }
    Ok((engine, job))
}

pub(crate) fn write_line(mut channel: &File, value: &impl Serialize) -> io::Result<()> {
    channel.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

/// Stops at a message that the worker did not live to finish.
pub(crate) fn read_messages(mut channel: &File, start: u64) -> io::Result<Vec<Message>> {
    channel.seek(SeekFrom::Start(start))?;
    let messages = serde_json::Deserializer::from_reader(BufReader::new(channel)).into_iter();
    Ok(messages.map_while(Result::ok).collect())
}
