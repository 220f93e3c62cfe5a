use super::Section;

pub const SECTION: Section =
    Section { name: "guards", binaries: &["mobiloop"], tools: &[], run: |_| anyhow::bail!("not built yet") };
