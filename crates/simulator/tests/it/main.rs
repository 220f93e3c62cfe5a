mod apps;
mod client;
mod faults;
mod input;
mod logs;
mod shell;
