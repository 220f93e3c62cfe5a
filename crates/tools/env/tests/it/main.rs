#[cfg(unix)]
mod machine;
