//! `xcrun mcpbridge`, with the tools of Xcode 26.3 or 27. It speaks plain JSON-RPC, with no SDK.

use std::{fs, io::BufRead};

use serde_json::{Map, Value, json};

use crate::{
    Machine,
    process::{Exit, Process},
};

/// Each tool with its arguments. Those with `?` are optional, and `@` is the window's identifier.
const OF_BOTH: [(&str, &str); 5] = [
    ("GetBuildLog", "@ severity? pattern? glob?"),
    ("RenderPreview", "@ sourceFilePath previewDefinitionIndexInFile? timeout?"),
    ("RunSomeTests", "@ tests"),
    ("RunAllTests", "@"),
    ("DocumentationSearch", "query frameworks?"),
];
const OF_26: [(&str, &str); 3] = [
    ("XcodeListWindows", ""),
    ("XcodeListNavigatorIssues", "@ severity? pattern? glob?"),
    ("ExecuteSnippet", "@ codeSnippet sourceFilePath timeout?"),
];
const OF_27: [(&str, &str); 2] = [
    ("XcodeListWorkspaces", ""),
    ("RunCodeSnippet", "@ codeSnippet sourceFilePath purpose timeout?"),
];

pub fn run(machine: &Machine, process: &mut Process) -> Exit {
    let (own, window) = match machine.state().is_xcode_27 {
        true => (&OF_27[..], "workspaceIdentifier"),
        false => (&OF_26[..], "tabIdentifier"),
    };
    let tools: Vec<_> = own
        .iter()
        .chain(&OF_BOTH)
        .map(|(name, takes)| declare(name, &takes.replace('@', window)))
        .collect();
    let mut line = String::new();
    while process.stdin.read_line(&mut line).is_ok_and(|length| length > 0) {
        let request: Value = serde_json::from_str(&std::mem::take(&mut line)).unwrap();
        let result = match request["method"].as_str().unwrap_or_default() {
            "initialize" => {
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "xcode-tools", "version": "1"}})
            }
            "tools/list" => json!({ "tools": tools }),
            "tools/call" => {
                machine.wait_while(|state| state.asks_consent);
                let (name, arguments) =
                    (&request["params"]["name"], &request["params"]["arguments"]);
                machine.state().calls.push(format!("bridge {name} {arguments}"));
                match tools
                    .iter()
                    .find(|tool| tool["name"] == *name && fits(&tool["inputSchema"], arguments))
                {
                    Some(_) => {
                        json!({"content": [{"type": "text", "text": answer(machine, name, arguments, window).to_string()}]})
                    }
                    None => {
                        json!({"isError": true, "content": [{"type": "text", "text": "The data couldn’t be read."}]})
                    }
                }
            }
            _ => continue,
        };
        process.say(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}))?;
    }
    Ok(())
}

fn declare(name: &str, takes: &str) -> Value {
    let properties: Map<_, _> =
        takes.split_whitespace().map(|key| (key.replace('?', ""), json!({}))).collect();
    let required: Vec<_> = takes.split_whitespace().filter(|key| !key.ends_with('?')).collect();
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties, "required": required}})
}

fn fits(schema: &Value, arguments: &Value) -> bool {
    let mut given = arguments.as_object().into_iter().flatten();
    given.all(|(key, _)| schema["properties"].get(key).is_some())
        && schema["required"]
            .as_array()
            .unwrap()
            .iter()
            .all(|key| !arguments[key.as_str().unwrap()].is_null())
        && ["error", "warning", "remark"]
            .contains(&arguments["severity"].as_str().unwrap_or("error"))
}

fn answer(machine: &Machine, name: &Value, arguments: &Value, window: &str) -> Value {
    let state = machine.state();
    let issue = json!({"message": "Cannot find 'user' in scope", "severity": "error", "path": "Login.swift", "line": 7});
    match name.as_str().unwrap_or_default() {
        "XcodeListWindows" | "XcodeListWorkspaces" => {
            let lines = state.open_projects.iter().zip(1..).map(|(path, id)| {
                format!("* {window}: tab{id}, workspacePath: {}\n", path.display())
            });
            json!({"message": lines.collect::<String>()})
        }
        "XcodeListNavigatorIssues" => json!({"issues": [issue]}),
        "GetBuildLog" => {
            json!({"buildResult": "The build failed", "buildLogEntries": [{"emittedIssues": [issue]}]})
        }
        "DocumentationSearch" => {
            json!({"documents": vec![json!({"title": arguments["query"], "contents": "word ".repeat(2000)}); 20]})
        }
        "RenderPreview" => {
            let path = machine.home().join("preview.png");
            fs::write(&path, machine.phone().screenshot()).unwrap();
            json!({ "previewSnapshotPath": path })
        }
        "ExecuteSnippet" | "RunCodeSnippet" if arguments["codeSnippet"] == "(" => {
            json!({"error": {"message": "expected expression"}})
        }
        "ExecuteSnippet" | "RunCodeSnippet" => json!({"executionResults": "2\n"}),
        _ => {
            let is_wanted = |test: &str| {
                arguments["tests"]
                    .as_array()
                    .is_none_or(|some| some.iter().any(|one| one["testIdentifier"] == test))
            };
            let ran: Vec<_> = state.tests.iter().filter(|(test, _)| is_wanted(test)).collect();
            let failed = ran.iter().filter(|(_, failure)| failure.is_some()).count();
            json!({"counts": {"total": ran.len(), "passed": ran.len() - failed, "failed": failed, "notRun": 0}})
        }
    }
}
