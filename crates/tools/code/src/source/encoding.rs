//! Lets a file be written back in the encoding it was saved in.

use mobiloop_policy::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Unmarked,
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(stored: &[u8]) -> Self {
        let mut marked = [Self::Utf8, Self::Utf16Le, Self::Utf16Be].into_iter();
        marked.find(|encoding| stored.starts_with(encoding.mark())).unwrap_or_default()
    }

    fn mark(self) -> &'static [u8] {
        match self {
            Self::Unmarked => b"",
            Self::Utf8 => b"\xef\xbb\xbf",
            Self::Utf16Le => b"\xff\xfe",
            Self::Utf16Be => b"\xfe\xff",
        }
    }

    /// Bytes that are not UTF-8 pass through, so that a Latin-1 file survives an edit.
    pub fn decode(self, mut stored: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Unmarked => stored,
            Self::Utf8 => stored.split_off(self.mark().len()),
            Self::Utf16Le | Self::Utf16Be => text::decode(&stored).into_bytes(),
        }
    }

    pub fn encode(self, bytes: &[u8]) -> Vec<u8> {
        let wide = |unit: fn(u16) -> [u8; 2]| {
            let text = String::from_utf8_lossy(bytes);
            self.mark().iter().copied().chain(text.encode_utf16().flat_map(unit)).collect()
        };
        match self {
            Self::Unmarked | Self::Utf8 => [self.mark(), bytes].concat(),
            Self::Utf16Le => wide(u16::to_le_bytes),
            Self::Utf16Be => wide(u16::to_be_bytes),
        }
    }
}
