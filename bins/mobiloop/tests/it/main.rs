mod agent;
mod analysis;
mod flows;
mod guard;
#[cfg(unix)]
mod ios;
mod lead;
mod screen;
mod sim;
mod triage;
