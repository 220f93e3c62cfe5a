mod guard;
mod screen;
mod sim;
mod triage;
