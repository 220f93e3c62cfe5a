use std::io::{self, Write};

use memchr::memmem::{self, Finder};

use super::{Marker, TAG};

/// Far above logd's own limit of about 4 KB.
const LONGEST_LINE: usize = 1 << 20;

/// Passes `logcat` output on line by line, and notes where marker lines stand.
pub struct LogSink<W> {
    inner: W,
    line: Vec<u8>,
    written: u64,
    markers: Vec<(Marker, Finder<'static>, Option<u64>)>,
    typing: Finder<'static>,
}

impl<W: Write> LogSink<W> {
    pub fn new(inner: W) -> Self {
        Self::seeking(inner, [])
    }

    pub(crate) fn seeking(inner: W, markers: impl IntoIterator<Item = Marker>) -> Self {
        let finder = |marker| Finder::new(&format!("{TAG}: {marker}")).into_owned();
        let markers = markers.into_iter().map(|marker| (marker, finder(marker), None)).collect();
        Self { inner, line: Vec::new(), written: 0, markers, typing: Finder::new("input text ") }
    }

    /// The offset of the marker's line in what was passed on.
    pub(crate) fn position(&self, marker: Marker) -> Option<u64> {
        self.markers.iter().find(|(sought, ..)| *sought == marker)?.2
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.pass_line()?;
        self.inner.flush()?;
        Ok(self.inner)
    }

    fn pass_line(&mut self) -> io::Result<()> {
        for (_, finder, position) in &mut self.markers {
            if position.is_none() && finder.find(&self.line).is_some() {
                *position = Some(self.written);
            }
        }
        // Some builds of adbd log each command, and with it whatever was typed.
        if let Some(at) = self.typing.find(&self.line)
            && memmem::find(&self.line[..at], b"adbd").is_some()
        {
            self.line.truncate(at + self.typing.needle().len());
            self.line.extend_from_slice(b"[REDACTED_SECRET]\n");
        }
        self.inner.write_all(&self.line)?;
        self.written += self.line.len() as u64;
        self.line.clear();
        Ok(())
    }
}

impl<W: Write> Write for LogSink<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1);
        self.line.extend_from_slice(&bytes[..length]);
        if self.line.ends_with(b"\n") || self.line.len() > LONGEST_LINE {
            self.pass_line()?;
        }
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_and_typed_text_are_found_however_the_stream_is_cut() {
        let marker = Marker::new();
        let asked = format!("1 1 I adbd    : service requested 'log -t {TAG} '{marker}''\n");
        let kept = format!("{asked}2 2 I {TAG}: {marker}\n1 1 I adbd    : shell:input text ");
        let log = format!("{kept}hunter2\n3 3 I App: input text is empty");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut sink = LogSink::seeking(Vec::new(), [marker]);
            log.as_bytes().chunks(random.usize(1..80)).for_each(|b| sink.write_all(b).unwrap());
            assert_eq!(sink.position(marker), Some(asked.len() as u64));
            let passed = String::from_utf8(sink.finish().unwrap()).unwrap();
            assert_eq!(passed, format!("{kept}[REDACTED_SECRET]\n3 3 I App: input text is empty"));
        }
    }
}
