//! Runs one statement that can only read its own database.

use std::{path::Path, time::Instant};

use mobiloop_outcome::{Code, Error, Result};
use mobiloop_policy::redact::{self, Kind};
use mobiloop_tool::Call;
use rusqlite::{
    Connection, ErrorCode, OpenFlags,
    config::DbConfig,
    hooks::{AuthAction, AuthContext, Authorization},
    limits::Limit,
    types::ValueRef,
};

const MAX_OUTPUT: usize = 16 << 20;
const MAX_VALUE: i32 = 64 << 20;
const STEPS_BETWEEN_LOOKS: i32 = 10_000;

/// Their argument names what to look at.
const INSPECTING_PRAGMAS: [&str; 10] = [
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];
/// With no argument they give a value.
const READABLE_PRAGMAS: [&str; 11] = [
    "application_id",
    "auto_vacuum",
    "data_version",
    "encoding",
    "foreign_keys",
    "freelist_count",
    "journal_mode",
    "page_count",
    "page_size",
    "schema_version",
    "user_version",
];
/// The first two are built in; the others exist in the `sqlite3` shell, where users know them from.
const OUTREACHING_FUNCTIONS: [&str; 6] =
    ["load_extension", "fts3_tokenizer", "readfile", "writefile", "edit", "fsdir"];

/// Rows as the `sqlite3` shell prints them.
#[derive(Default)]
pub struct Rows {
    pub count: usize,
    pub raw: String,
    /// The same, with the values of columns such as `password` hidden.
    pub masked: String,
    pub is_cut: bool,
}

pub fn run(call: &Call, database: &Path, sql: &str) -> Result<Rows> {
    let rows = connect(call, database).and_then(|connection| read(&connection, sql));
    rows.map_err(|error| explain(call, &error))?.ok_or_else(refusal)
}

/// Read-only mode alone still allows `ATTACH` and `VACUUM INTO`, hence the authorizer.
fn connect(call: &Call, database: &Path) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.authorizer(Some(|context: AuthContext| match only_reads(&context.action) {
        true => Authorization::Allow,
        false => Authorization::Deny,
    }))?;
    let (deadline, cancel) =
        (Instant::now() + call.config().command_timeout(), call.cancellation().clone());
    connection.progress_handler(
        STEPS_BETWEEN_LOOKS,
        Some(move || cancel.is_cancelled() || Instant::now() > deadline),
    )?;
    Ok(connection)
}

fn only_reads(action: &AuthAction) -> bool {
    let is_in =
        |list: &[&str], name: &str| list.iter().any(|known| known.eq_ignore_ascii_case(name));
    match action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => !is_in(&OUTREACHING_FUNCTIONS, function_name),
        AuthAction::Pragma { pragma_name, pragma_value } => {
            is_in(&INSPECTING_PRAGMAS, pragma_name)
                || pragma_value.is_none() && is_in(&READABLE_PRAGMAS, pragma_name)
        }
        _ => false,
    }
}

/// `None` if the statement is not a query.
fn read(connection: &Connection, sql: &str) -> rusqlite::Result<Option<Rows>> {
    let mut statement = connection.prepare(sql)?;
    if statement.column_count() == 0 {
        return Ok(None);
    }
    let is_secret: Vec<_> = statement.column_names().map(redact::is_secret_name).collect();
    let mut as_text = connection.prepare("SELECT CAST(?1 AS TEXT)")?;
    let (mut output, mut rows) = (Rows::default(), statement.raw_query());
    while let Some(row) = rows.next()? {
        for (column, is_secret) in is_secret.iter().enumerate() {
            if output.raw.len() > MAX_OUTPUT {
                return Ok(Some(Rows { is_cut: true, ..output }));
            }
            let cell = match row.get_ref(column)? {
                ValueRef::Null => String::new(),
                ValueRef::Integer(number) => number.to_string(),
                ValueRef::Real(number) => as_text.query_row([number], |row| row.get(0))?,
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                    String::from_utf8_lossy(bytes).into_owned()
                }
            };
            let separator = if column + 1 == row.as_ref().column_count() { "\n" } else { "|" };
            let shown = if *is_secret && cell.len() > 1 { Kind::Secret.marker() } else { &cell };
            output.raw.extend([&cell, separator]);
            output.masked.extend([shown, separator]);
        }
        output.count += 1;
    }
    Ok(Some(output))
}

fn refusal() -> Error {
    Error::refused("The query may only read this database")
        .next("Give one SELECT, WITH or reading PRAGMA statement.")
}

fn explain(call: &Call, error: &rusqlite::Error) -> Error {
    let (code, message) = match error {
        rusqlite::Error::MultipleStatement => return refusal(),
        rusqlite::Error::SqlInputError { error, msg, .. } => (Some(error.code), msg.clone()),
        other => (other.sqlite_error_code(), other.to_string()),
    };
    // SQLite has no code of its own for a function that is missing or denied.
    let names_outreach = OUTREACHING_FUNCTIONS
        .iter()
        .any(|name| message.to_lowercase().ends_with(&format!(": {name}")));
    match code {
        _ if names_outreach => refusal(),
        Some(ErrorCode::AuthorizationForStatementDenied) => refusal(),
        Some(ErrorCode::OperationInterrupted) => Error::new(
            Code::Timeout,
            format!("The query ran longer than {:?}", call.config().command_timeout()),
        ),
        Some(ErrorCode::TooBig) => {
            Error::new(Code::TooLarge, format!("A value is larger than {} MiB", MAX_VALUE >> 20))
        }
        _ => Error::invalid(format!("SQLite: {message}")),
    }
}
