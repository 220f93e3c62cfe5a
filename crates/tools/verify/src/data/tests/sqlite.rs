use std::fs;

use mobiloop_outcome::Code;
use mobiloop_simulator::{
    Options, Simulator,
    sample::{self, Bug},
};
use mobiloop_testkit::Harness;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::harness;

const TOOL: &str = "verify.assert_sqlite_query";

/// While the connection is open in `wal` mode, every row is only in the file beside the database.
fn database(journal_mode: &str) -> (Harness, Connection) {
    let project = harness();
    let connection = Connection::open(project.root().join("app.db")).unwrap();
    connection.pragma_update(None, "journal_mode", journal_mode).unwrap();
    let tables = "CREATE TABLE users(name, email, password, score);
        INSERT INTO users VALUES ('Ada L', 'ada@mail.dev', 'hunter2', 1.0), ('delete', NULL, '', 2);
        CREATE VIRTUAL TABLE notes USING fts4(body); INSERT INTO notes VALUES ('buy milk');";
    connection.execute_batch(tables).unwrap();
    (project, connection)
}

fn query(sql: &str) -> Value {
    json!({"databasePath": "app.db", "query": sql})
}

#[tokio::test]
async fn any_reading_statement_runs() {
    let (project, _open) = database("delete");
    for (sql, output) in [
        ("select replace(name,' ','_'), score from users", "Ada_L|1.0\ndelete|2"),
        ("-- a note\nSELECT name, email FROM users WHERE name = 'delete';", "delete|"),
        ("with n(i) as (select 1 union all select i+1 from n where i<3) select sum(i) from n", "6"),
        ("select body from notes where notes match 'milk'", "buy milk"),
        ("select value from json_each('[7]')", "7"),
        ("select count(*) from pragma_table_info('users')", "4"),
        ("PRAGMA user_version", "0"),
    ] {
        let reply = project.ok(TOOL, query(sql)).await;
        assert_eq!((&reply["passed"], &reply["output"]), (&json!(true), &json!(output)), "{sql}");
    }
}

#[tokio::test]
async fn nothing_is_written_and_no_other_file_is_read() {
    let (project, _open) = database("delete");
    let (before, outside) =
        (fs::read(project.root().join("app.db")).unwrap(), project.outside().join("out.db"));
    let outside_name = outside.display();
    for sql in [
        format!("select writefile('{outside_name}','x')"),
        format!("VACUUM INTO '{outside_name}'"),
        format!("ATTACH '{outside_name}' AS other"),
        "select readfile('.env')".to_owned(),
        "select load_extension('x')".to_owned(),
        "DELETE FROM users".to_owned(),
        "with x as (select 1) delete from users returning name".to_owned(),
        "PRAGMA user_version = 5".to_owned(),
        "select 1; delete from users".to_owned(),
        "select 1; select 2".to_owned(),
    ] {
        let error = project.error(TOOL, query(&sql)).await;
        assert_eq!(error.code, Code::Refused, "{sql}: {error}");
    }
    assert!(!outside.exists() && fs::read(project.root().join("app.db")).unwrap() == before);
}

#[tokio::test]
async fn rows_are_compared_raw_and_shown_masked() {
    let (project, _open) = database("wal");
    let expecting = async |expectation: &str, text: &str| {
        let mut arguments = query("select email, password from users limit 1");
        arguments[expectation] = text.into();
        project.ok(TOOL, arguments).await
    };
    let reply = expecting("expectedOutput", "ada@mail.dev|hunter2\r\n").await;
    assert_eq!(
        (&reply["passed"], &reply["output"]),
        (&json!(true), &json!("[REDACTED_EMAIL]|[REDACTED_SECRET]"))
    );
    assert_eq!(expecting("expectedOutput", "ada@mail.dev").await["outcome"], "failed");
    assert_eq!(expecting("outputContains", "bob").await["outcome"], "failed");
    assert_eq!(project.ok(TOOL, query("select 1 where 0")).await["outcome"], "failed");
}

#[tokio::test]
async fn an_endless_query_and_a_file_that_is_no_database_are_errors() {
    let (project, _open) = database("delete");
    let project = project.configured(crate::data::tools(), &json!({"maxCommandMs": 1000}));
    let endless = query("with n(i) as (select 1 union all select i+1 from n) select max(i) from n");
    assert_eq!(project.error(TOOL, endless).await.code, Code::Timeout);
    project.write("empty.db", "");
    let error = project.error(TOOL, json!({"databasePath": "empty.db", "query": "select 1"})).await;
    assert!(error.message.contains("not an SQLite database"), "{error}");
}

#[tokio::test]
async fn an_apps_database_is_pulled_with_its_newest_rows() {
    let (project, _open) = database("wal");
    let simulator = Simulator::start(Options::default()).await.unwrap();
    let package = simulator.phone(0).install(&sample::apk(Bug::None)).unwrap();
    for name in ["app.db", "app.db-wal"] {
        let content = fs::read(project.root().join(name)).unwrap();
        simulator
            .phone(0)
            .write_file(&format!("/data/data/{package}/databases/it's {name}"), content);
    }
    let project = project
        .sibling(crate::data::tools(), &[("ADB_SERVER_SOCKET", &simulator.adb_server_socket())]);
    let pull = |name: &str| json!({"packageName": package, "databasePath": name, "query": "select count(*) from users"});

    let reply = project.ok(TOOL, pull("it's app.db")).await;
    assert_eq!((&reply["output"], &reply["simulated"]), (&json!("2"), &json!(true)));
    assert_eq!(
        project.error(TOOL, pull("other.db")).await.details["databases"],
        json!(["it's app.db"])
    );
    assert_eq!(project.error(TOOL, pull("../other.app/databases/a.db")).await.code, Code::Refused);
}
