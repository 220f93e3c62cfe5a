use std::io::{self, Write};

use super::{Syntax, mask, scan::Scanner};

/// A longer line is redacted in pieces, cut at a blank where there is one.
const MAX_LINE: usize = 1 << 20;

/// Redacts a stream on its way to `inner`, a line at a time.
///
/// An unfinished line is held back, even by `flush`, since the rest of a secret may follow. It is
/// written by [`Writer::finish`], or on drop.
pub struct Writer<W: Write> {
    inner: Option<W>,
    scanner: Scanner,
    pending: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub fn new(inner: W) -> Self {
        Self { inner: Some(inner), scanner: Scanner::new(Syntax::Text), pending: Vec::new() }
    }

    /// Writes the last line, flushes, and hands back the inner writer.
    pub fn finish(mut self) -> io::Result<W> {
        self.emit(self.pending.len())?;
        self.flush()?;
        self.inner.take().ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    fn emit(&mut self, len: usize) -> io::Result<()> {
        let Some(inner) = &mut self.inner else { return Ok(()) };
        let piece = &self.pending[..len];
        let written = inner.write_all(&mask(piece, &self.scanner.scan(piece)));
        self.pending.drain(..len);
        written
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(MAX_LINE)];
        let held = self.pending.len();
        self.pending.extend_from_slice(bytes);
        if let Some(last) = memchr::memrchr(b'\n', bytes) {
            self.emit(held + last + 1)?;
        } else if self.pending.len() > MAX_LINE {
            let half = self.pending.len() / 2;
            let cut = memchr::memrchr2(b',', b' ', &self.pending[half..]);
            self.emit(cut.map_or(self.pending.len(), |cut| half + cut + 1))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.as_mut().map_or(Ok(()), Write::flush)
    }
}

impl<W: Write> Drop for Writer<W> {
    fn drop(&mut self) {
        // Callers that need the error call `finish`.
        let _ = self.emit(self.pending.len());
    }
}
