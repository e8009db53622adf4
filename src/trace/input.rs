//! Where the bytes of a trace come from, as numbered blocks of UTF-8.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::sources::{Counted, Followed, GZIP_MAGIC, Source, text_of};
use crate::base::{Diagnostic, Progress, read_whole};

/// A file or a stream of traces, with the name that messages call it. It may be gzipped. Making one
/// waits for its first bytes.
pub struct Input<'a> {
    pub(crate) name: String,
    pub(crate) blocks: Blocks<'a>,
    /// The first bytes of its text.
    pub(crate) start: Vec<u8>,
    /// The size of a regular file, and how much of it has been read in order.
    extent: Option<(u64, Progress)>,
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
    pub fn stream(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        let (text, start) = text_of(reader);
        Self { name: name.into(), blocks: Blocks::Stream(text), start, extent: None }
    }

    /// Opens a file that is still being written. It never ends.
    pub fn follow(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let name = path.as_ref().display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        Ok(if file.metadata().is_ok_and(|about| about.is_file()) {
            Self::stream(name, Followed(file))
        } else {
            Self::stream(name, file)
        })
    }

    /// The size of a file, and a count of its bytes that a [`LogChecker`](crate::LogChecker) keeps up.
    pub fn extent(&self) -> Option<(u64, Progress)> {
        self.extent.clone()
    }

    pub(crate) fn into_reader(self) -> Source<'a> {
        match self.blocks {
            Blocks::Stream(reader) => reader,
            Blocks::File(large) => Box::new(Counted(large.file, self.extent.unwrap_or_default().1)),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether more of it may be long in coming, as from a pipe.
    pub fn is_live(&self) -> bool {
        self.extent.is_none()
    }

    /// All of it, as text, if that has at most 256 MiB.
    pub fn read_to_string(self) -> Result<String, Diagnostic> {
        let name = self.name.clone();
        read_whole(self.into_reader()).map_err(|error| unreadable(&name, &error))
    }

    fn file(name: String, file: File) -> Self {
        let progress = Progress::default();
        let extent = file
            .metadata()
            .ok()
            .filter(|about| about.is_file())
            .map(|about| (about.len(), progress.clone()));
        match LargeFile::new(file) {
            Ok((large, start)) => Self { name, blocks: Blocks::File(large), start, extent },
            Err(file) => Self { extent, ..Self::stream(name, Counted(file, progress)) },
        }
    }
}

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {error}"))
}

pub(crate) enum Blocks<'a> {
    Stream(Source<'a>),
    File(LargeFile),
}

impl Blocks<'_> {
    /// The most bytes in a block. With its letters, it fits in the L2 cache.
    pub const SIZE: usize = 128 << 10;
}

/// A file with no byte-order mark or gzip, whose blocks can be read in any order. It is read rather than
/// mapped, so that memory stays flat and a file that shrinks cannot kill the process.
pub(crate) struct LargeFile {
    file: File,
    start: u64,
}

impl LargeFile {
    /// With its first bytes.
    fn new(mut file: File) -> Result<(Self, Vec<u8>), File> {
        let is_large = file
            .metadata()
            .is_ok_and(|about| about.is_file() && about.len() > 4 * Blocks::SIZE as u64);
        let Some(start) = io::Seek::stream_position(&mut file).ok().filter(|_| is_large) else {
            return Err(file);
        };
        let (large, mut first) = (Self { file, start }, vec![0; 256]);
        match large.read(0, &mut first) {
            Ok(_)
                if encoding_rs::Encoding::for_bom(&first).is_none()
                    && !first.starts_with(&GZIP_MAGIC) =>
            {
                Ok((large, first))
            }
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
