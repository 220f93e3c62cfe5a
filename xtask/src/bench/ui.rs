use super::Section;

pub const SECTION: Section =
    Section { name: "ui", binaries: &["mobiloop"], tools: &[], run: |_| anyhow::bail!("not built yet") };
