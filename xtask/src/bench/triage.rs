use super::Section;

pub const SECTION: Section =
    Section { name: "triage", binaries: &["mobiloop"], tools: &[], run: |_| anyhow::bail!("not built yet") };
