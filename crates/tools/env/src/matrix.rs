use mobiloop_outcome::Result;
use mobiloop_tool::{Call, NoInput};
use schemars::JsonSchema;
use serde::Serialize;

type List = &'static [&'static str];

const ANY_HOST: List = &["linux", "macos", "windows"];

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Matrix {
    node: &'static str,
    mcp_transport: &'static str,
    android: Platform,
    flutter: Platform,
    react_native: Platform,
    ios: Platform,
    not_guaranteed: List,
}

#[derive(Serialize, JsonSchema)]
struct Platform {
    hosts: List,
    requires: List,
    notes: Option<&'static str>,
}

pub async fn matrix(_: Call, _: NoInput) -> Result<Matrix> {
    Ok(Matrix {
        node: "Not needed, except by Appium and React Native",
        mcp_transport: "stdio",
        android: Platform {
            hosts: ANY_HOST,
            requires: &[
                "adb",
                "a JDK",
                "Gradle or its wrapper",
                "an emulator or a phone with USB debugging",
            ],
            notes: Some("Appium with the UiAutomator2 driver is optional"),
        },
        flutter: Platform {
            hosts: ANY_HOST,
            requires: &["the Flutter SDK", "what the target platform needs"],
            notes: None,
        },
        react_native: Platform {
            hosts: ANY_HOST,
            requires: &["Node.js and npm", "what the target platform needs"],
            notes: None,
        },
        ios: Platform {
            hosts: &["macos"],
            requires: &["Xcode", "a simulator runtime"],
            notes: Some("Appium sessions need the XCUITest driver"),
        },
        not_guaranteed: &[
            "physical iOS devices",
            "release signing and store uploads",
            "screens with no accessibility tree, such as games",
        ],
    })
}
