//! The screenshots and diffs that a page carries, each embedded once.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use mobiloop_artifacts::{Evidence, sha256};
use mobiloop_policy::Workspace;

/// What the pictures of one page may weigh. Those that do not fit are linked.
const PAGE_BYTES: u64 = 24 << 20;
const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

pub struct Picture {
    pub id: usize,
    pub width: u32,
    pub height: u32,
    pub base64: String,
}

#[derive(Default)]
pub struct Pictures {
    pub embedded: Vec<Picture>,
    /// By the file's path and hash, since one of two equal files may have been edited.
    ids: HashMap<(String, String), usize>,
}

impl Pictures {
    /// Embeds `wanted`, the most wanted first. A file that is not as it was recorded is left out.
    pub fn load<'a>(workspace: &Workspace, wanted: impl Iterator<Item = &'a Evidence>) -> Self {
        let (mut pictures, mut room) = (Self::default(), PAGE_BYTES);
        let mut by_content: HashMap<&str, usize> = HashMap::new();
        for evidence in wanted {
            let known = by_content.get(evidence.sha256.as_str()).copied();
            let limit = if known.is_some() { PAGE_BYTES } else { room };
            let bytes =
                crate::audit::file_of(workspace, evidence).and_then(|file| file.read(limit));
            let Some(bytes) = bytes.ok().filter(|bytes| sha256(bytes) == evidence.sha256) else {
                continue;
            };
            let Some((width, height)) = size(&bytes) else { continue };
            let id = known.unwrap_or(pictures.embedded.len());
            if known.is_none() {
                room -= bytes.len() as u64;
                by_content.insert(&evidence.sha256, id);
                pictures.embedded.push(Picture {
                    id,
                    width,
                    height,
                    base64: BASE64_STANDARD.encode(bytes),
                });
            }
            pictures.ids.insert((evidence.path.clone(), evidence.sha256.clone()), id);
        }
        pictures
    }

    pub fn of(&self, evidence: &Evidence) -> Option<&Picture> {
        self.ids
            .get(&(evidence.path.clone(), evidence.sha256.clone()))
            .map(|id| &self.embedded[*id])
    }
}

fn size(png: &[u8]) -> Option<(u32, u32)> {
    let (width, rest) = png.strip_prefix(PNG_START)?.split_first_chunk()?;
    Some((u32::from_be_bytes(*width), u32::from_be_bytes(*rest.first_chunk()?)))
}
