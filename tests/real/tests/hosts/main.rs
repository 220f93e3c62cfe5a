mod approvals;
mod listing;
mod split;
