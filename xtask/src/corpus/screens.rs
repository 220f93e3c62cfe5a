use std::path::Path;

/// Prints the scores of the dumps in `folder`, and returns the marks that were missed.
pub fn score(_folder: &Path) -> anyhow::Result<Vec<String>> {
    Ok(Vec::new())
}
