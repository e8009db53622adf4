//! The readers that an input is made of.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use flate2::bufread::MultiGzDecoder;

use crate::base::{Progress, decode};

pub(super) const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

pub(crate) type Source<'a> = Box<dyn Read + Send + 'a>;

/// The text of a reader, unzipped if it is gzip, and how it starts. This waits for the first bytes.
pub(super) fn text_of<'a>(bytes: impl Read + Send + 'a) -> (Source<'a>, Vec<u8>) {
    let opened = || {
        let mut bytes = BufReader::with_capacity(1 << 15, bytes);
        let bytes: Source = match bytes.fill_buf()?.starts_with(&GZIP_MAGIC) {
            true => Box::new(Gzip(MultiGzDecoder::new(bytes))),
            false => Box::new(bytes),
        };
        // The decoder hands over its first bytes a few at a time, so the start is decoded apart.
        let (mut bytes, mut start) = (BufReader::new(bytes), Vec::new());
        decode(bytes.fill_buf()?).read_to_end(&mut start)?;
        Ok((Box::new(decode(bytes)) as Source, start))
    };
    opened().unwrap_or_else(|error| (Box::new(Broken(error)), Vec::new()))
}

struct Gzip<R>(R);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explained = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("the gzip stream is cut short or damaged: {error}"),
            )
        };
        self.0.read(buffer).map_err(explained)
    }
}

/// Keeps an error for whoever reads.
struct Broken(io::Error);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.to_string()))
    }
}

/// A file that reports the bytes read.
pub(super) struct Counted(pub File, pub Progress);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| self.1.advance(len as u64))
    }
}

/// A file that has no end, and waits for more to be written.
pub(super) struct Followed(pub File);

impl Read for Followed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer)? {
                0 if !buffer.is_empty() => std::thread::sleep(Duration::from_millis(20)),
                len => return Ok(len),
            }
            if self.0.metadata()?.len() < io::Seek::stream_position(&mut self.0)? {
                return Err(io::Error::other("the file was cut back while it was followed"));
            }
        }
    }
}
