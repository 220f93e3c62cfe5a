mod agent;
mod analysis;
mod calls;
mod flows;
#[cfg(unix)]
mod ios;
mod setup;
mod sim;
mod triage;
mod verbs;
