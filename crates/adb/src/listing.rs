//! The server's list of devices.

const STATES: [&str; 13] = [
    "device",
    "offline",
    "unauthorized",
    "authorizing",
    "connecting",
    "no permissions",
    "bootloader",
    "recovery",
    "rescue",
    "sideload",
    "host",
    "detached",
    "unknown",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceEntry {
    pub serial: String,
    pub state: String,
    /// The rest of the line, such as `product:x model:y transport_id:3`.
    pub details: String,
}

impl DeviceEntry {
    pub fn parse_list(listing: &str) -> Vec<Self> {
        listing.lines().filter_map(Self::parse).collect()
    }

    /// A serial may hold spaces, so it ends where a known state begins.
    fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        let known = line.match_indices([' ', '\t']).find_map(|(at, _)| {
            let rest = &line[at + 1..];
            let is_whole = |after: &str| after.is_empty() || after.starts_with([' ', '\t']);
            let state =
                STATES.iter().find(|state| rest.strip_prefix(**state).is_some_and(is_whole))?;
            Some((&line[..at], *state, &rest[state.len()..]))
        });
        let (serial, state, details) = known.or_else(|| {
            let (serial, rest) = line.split_once([' ', '\t'])?;
            let (state, details) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
            Some((serial, state, details))
        })?;
        Some(Self {
            serial: serial.trim().to_owned(),
            state: state.to_owned(),
            details: details.trim().to_owned(),
        })
    }

    pub fn is_ready(&self) -> bool {
        self.state == "device"
    }

    pub fn detail(&self, key: &str) -> Option<&str> {
        self.details.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix(':'))
    }

    /// What a person can do to make it ready.
    pub fn remedy(&self) -> Option<&'static str> {
        (!self.is_ready()).then(|| remedy(&self.state))
    }
}

/// `state` is a device's state, or the server's reason for refusing it.
pub(crate) fn remedy(state: &str) -> &'static str {
    if state.contains("authoriz") {
        "Unlock the device and accept its USB debugging prompt."
    } else if state.contains("permissions") {
        "Give your user access to the USB device: add a udev rule and join the plugdev group."
    } else if state.contains("offline") || state.contains("connecting") {
        "Wait for it to boot, or replug it, or run adb reconnect offline."
    } else if state.contains("not found") {
        "Connect it, or choose a serial from device.list_devices."
    } else {
        "Boot the device into Android."
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serials_with_colons_and_spaces_stay_whole() {
        let listing = "10.0.0.2:5555          device product:a model:Pixel_8 device:b\r\n\
            adb-X (2)._adb-tls-connect._tcp device product:a device:b\n\
            R5C\tunauthorized\n\
            0123 no permissions (missing udev rules? user is in the plugdev group) usb:1-4\n\
            new   hibernating usb:2\n\n";
        let entries = DeviceEntry::parse_list(listing);
        let seen: Vec<_> = entries.iter().map(|e| (e.serial.as_str(), e.state.as_str())).collect();
        let expected = [
            ("10.0.0.2:5555", "device"),
            ("adb-X (2)._adb-tls-connect._tcp", "device"),
            ("R5C", "unauthorized"),
            ("0123", "no permissions"),
            ("new", "hibernating"),
        ];
        assert_eq!(seen, expected);
        assert_eq!(entries[0].detail("model"), Some("Pixel_8"));
        assert_eq!(entries[0].remedy(), None);
        assert!(entries[2].remedy().unwrap().contains("USB debugging"));
    }

    #[test]
    fn any_serial_and_state_survive_a_listing() {
        let mut random = fastrand::Rng::with_seed(3);
        let parts = ["adb-1", " (2)", ":", "5555", "._tcp", "device", "é", "-"];
        for _ in 0..500 {
            let serial: String =
                (0..random.usize(1..6)).map(|_| *random.choice(&parts).unwrap()).collect();
            let (serial, state) = (serial.trim(), *random.choice(&STATES).unwrap());
            let entry = DeviceEntry::parse(&format!("{serial:22} {state} device:x")).unwrap();
            assert_eq!((entry.serial.as_str(), entry.state.as_str()), (serial, state));
        }
    }
}
