mod axe;
mod dump;
mod interrupts;
mod parsing;
mod refs;
mod rows;
mod selectors;
mod targets;
