//! Where the bytes of a trace come from, as numbered blocks of UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::base::{Diagnostic, decode};

/// A file or a stream of traces, with the name that messages call it.
pub struct Input<'a> {
    pub(crate) name: String,
    pub(crate) blocks: Blocks<'a>,
}

impl<'a> Input<'a> {
    /// Opens a file. Several threads can read one that is large.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let name = path.as_ref().display().to_string();
        match File::open(path) {
            Ok(file) => Ok(Self::file(name, file)),
            Err(error) => Err(unreadable(&name, &error)),
        }
    }

    /// Standard input.
    pub fn stdin() -> Self {
        const NAME: &str = "<stdin>";
        #[cfg(unix)]
        if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned() {
            return Self::file(NAME.into(), descriptor.into());
        }
        Self::stream(NAME, io::stdin())
    }

    /// Any reader. What it yields is matched as soon as it arrives.
    pub fn stream(name: impl Into<String>, reader: impl Read + 'a) -> Self {
        Self { name: name.into(), blocks: Blocks::Stream(Box::new(decode(reader))) }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is read in order by one thread, as a pipe must be.
    pub fn is_stream(&self) -> bool {
        matches!(self.blocks, Blocks::Stream(_))
    }

    /// All of it, as text.
    pub fn read_to_string(self) -> Result<String, Diagnostic> {
        let text = match self.blocks {
            Blocks::Stream(reader) => io::read_to_string(reader),
            Blocks::File(large) => io::read_to_string(large.file),
        };
        text.map_err(|error| unreadable(&self.name, &error))
    }

    fn file(name: String, file: File) -> Self {
        match LargeFile::new(file) {
            Ok(large) => Self { name, blocks: Blocks::File(large) },
            Err(file) => Self::stream(name, file),
        }
    }
}

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {error}"))
}

pub(crate) enum Blocks<'a> {
    Stream(Box<dyn Read + 'a>),
    File(LargeFile),
}

impl Blocks<'_> {
    /// The most bytes in a block. With its letters, it fits in the L2 cache.
    pub const SIZE: usize = 128 << 10;
}

/// A file with no byte-order mark, whose blocks can be read in any order. It is read rather than
/// mapped, so that memory stays flat and a file that shrinks cannot kill the process.
pub(crate) struct LargeFile {
    file: File,
    start: u64,
}

impl LargeFile {
    fn new(mut file: File) -> Result<Self, File> {
        let is_large = file
            .metadata()
            .is_ok_and(|about| about.is_file() && about.len() > 4 * Blocks::SIZE as u64);
        let Some(start) = io::Seek::stream_position(&mut file).ok().filter(|_| is_large) else {
            return Err(file);
        };
        let (large, mut first) = (Self { file, start }, [0; 3]);
        match large.read(0, &mut first) {
            Ok(_) if encoding_rs::Encoding::for_bom(&first).is_none() => Ok(large),
            _ => Err(large.file),
        }
    }

    /// Fills `buffer` from the start of a block, unless the file ends first.
    pub fn read(&self, block: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut len = 0;
        while len < buffer.len() {
            match self
                .read_at(&mut buffer[len..], self.start + block * Blocks::SIZE as u64 + len as u64)
            {
                Ok(0) => break,
                Ok(more) => len += more,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(len)
    }

    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(&self.file, buffer, offset)
    }

    #[cfg(not(unix))]
    fn read_at(&self, _: &mut [u8], _: u64) -> io::Result<usize> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
