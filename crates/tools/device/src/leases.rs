use std::time::Duration;

use mobiloop_driver::leases::{self, LeaseStatus};
use mobiloop_outcome::{Error, Result};
use mobiloop_policy::Serial;
use mobiloop_tool::{Call, Effects, Risk, Tool, number};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reached::Reached;

const LONGEST_OWNER: usize = 100;
const COORDINATES: Effects = Effects::new(Risk::Device).reads_device();

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "device.claim",
            "Leases a device: until it expires, only calls that pass the token as lease can change it.",
            COORDINATES,
            claim,
        )
        .about(&["owner"]),
        Tool::new("device.release", "Ends a lease.", COORDINATES, release),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ClaimInput {
    /// Shown to those who are kept out.
    owner: String,
    #[serde(default = "number::<300>")]
    #[schemars(range(min = 1, max = 3600))]
    ttl_seconds: u64,
    /// Renews this lease.
    lease: Option<String>,
    serial: Option<Serial>,
}

#[derive(Serialize, JsonSchema)]
struct Claimed {
    /// The token.
    lease: String,
    serial: String,
    #[serde(flatten)]
    status: LeaseStatus,
}

async fn claim(call: Call, input: ClaimInput) -> Result<Claimed> {
    if input.owner.chars().count() > LONGEST_OWNER || input.owner.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "owner must be one line of at most {LONGEST_OWNER} characters"
        )));
    }
    let serial = Reached::find(&call, input.serial.as_ref()).await?.name().to_owned();
    let lasting = Duration::from_secs(input.ttl_seconds);
    let (lease, status) =
        leases::claim(&call, &serial, &input.owner, lasting, input.lease.as_deref()).await?;
    Ok(Claimed { lease, serial, status })
}

#[derive(Deserialize, JsonSchema)]
struct ReleaseInput {
    lease: String,
    serial: Option<Serial>,
}

#[derive(Serialize, JsonSchema)]
struct Released {
    /// False if no device was held under this token.
    released: bool,
    serial: Option<String>,
}

async fn release(call: Call, input: ReleaseInput) -> Result<Released> {
    let named = match &input.serial {
        Some(serial) => Some(mobiloop_driver::choose_device(&call, Some(serial)).await?),
        None => None,
    };
    let serial = leases::release(call.config(), named.as_deref(), &input.lease)?;
    Ok(Released { released: serial.is_some(), serial })
}
