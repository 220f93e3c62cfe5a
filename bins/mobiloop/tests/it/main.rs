mod agent;
mod analysis;
mod flows;
mod guard;
mod lead;
mod screen;
mod sim;
mod triage;
