//! The simulators that `simctl list` knows, and the choice of one.

use std::collections::BTreeMap;

use mobiloop_outcome::{Code, Error, Result, nearest};
use serde::Deserialize;

/// simctl's word for the running simulator. simctl picks any of several; MobiLoop does not.
pub const BOOTED: &str = "booted";
const LISTED: usize = 20;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub udid: String,
    pub name: String,
    pub state: String,
    /// Such as `iOS 26.4`.
    #[serde(skip)]
    pub runtime: String,
    #[serde(default)]
    is_available: bool,
    availability_error: Option<String>,
}

impl Device {
    pub fn is_booted(&self) -> bool {
        self.state == "Booted"
    }

    fn described(&self) -> String {
        format!("{} ({}, {}, {})", self.udid, self.name, self.runtime, self.state)
    }
}

pub fn is_udid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

#[derive(Clone, Debug, Default)]
pub struct Devices(pub Vec<Device>);

impl Devices {
    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Listing {
            devices: BTreeMap<String, Vec<Device>>,
        }
        let listing: Listing = crate::parse_json(json, "simctl list")?;
        let devices = listing.devices.into_iter().flat_map(|(runtime, devices)| {
            let runtime = runtime.trim_start_matches("com.apple.CoreSimulator.SimRuntime.");
            let runtime = runtime.replacen('-', " ", 1).replace('-', ".");
            devices.into_iter().map(move |device| Device { runtime: runtime.clone(), ..device })
        });
        Ok(Self(devices.collect()))
    }

    /// A paired watch boots along with its phone, and is never the one that is meant.
    pub fn booted(&self) -> impl Iterator<Item = &Device> {
        self.0.iter().filter(|device| device.is_booted() && device.runtime.starts_with("iOS"))
    }

    /// By UDID, by a name that one usable simulator has, or `booted`; all in any case.
    pub fn choose(&self, wanted: &str) -> Result<&Device> {
        let is_named = |device: &&Device| {
            device.udid.eq_ignore_ascii_case(wanted)
                || device.name.to_lowercase() == wanted.to_lowercase()
        };
        let named: Vec<_> = match wanted.eq_ignore_ascii_case(BOOTED) {
            true => self.booted().collect(),
            false => self.0.iter().filter(is_named).collect(),
        };
        let usable: Vec<_> = named.iter().filter(|device| device.is_available).collect();
        match (&usable[..], named.first()) {
            ([only], _) => Ok(only),
            ([], Some(broken)) => {
                let why = broken.availability_error.as_deref().unwrap_or("no reason is given");
                Err(Error::new(Code::DeviceUnavailable, format!("{wanted} is unavailable: {why}"))
                    .next("Install its runtime in Xcode's settings, or name another simulator."))
            }
            ([], None) => Err(self.none_called(wanted)),
            (several, _) => {
                let listed: Vec<_> = several.iter().take(LISTED).map(|d| d.described()).collect();
                Err(Error::new(
                    Code::Ambiguous,
                    format!("{} simulators match {wanted:?}", several.len()),
                )
                .next("Name one by its UDID.")
                .with("candidates", listed))
            }
        }
    }

    fn none_called(&self, wanted: &str) -> Error {
        if wanted.eq_ignore_ascii_case(BOOTED) {
            return Error::new(Code::DeviceUnavailable, "No iOS simulator is booted")
                .next("Boot one with ios.boot_simulator.");
        }
        let usable = self.0.iter().filter(|device| device.is_available);
        let next = match nearest(wanted, usable.map(|device| device.name.as_str())) {
            Some(name) => format!("The nearest is {name:?}; ios.list_simulators has all."),
            None => "See ios.list_simulators.".to_owned(),
        };
        Error::new(Code::DeviceUnavailable, format!("There is no simulator {wanted:?}")).next(next)
    }
}
