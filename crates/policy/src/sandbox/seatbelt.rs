use std::fmt::Write;

use super::{Network, Plan};

/// The plan as a profile for macOS's `sandbox-exec`. A later rule wins over an earlier one.
pub fn profile(plan: &Plan) -> String {
    let mut rules =
        String::from("(version 1)\n(allow default)\n(deny file-write*)\n(allow file-write*");
    for path in plan.writable() {
        // Seatbelt compares resolved paths, and /tmp and /var are links.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let quoted = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
        let _ = write!(rules, "\n  (subpath \"{quoted}\")");
    }
    if plan.network == Network::Any {
        // Xcode keeps module caches in the user's folder there.
        rules.push_str("\n  (subpath \"/private/var/folders\")");
    }
    rules.push_str(")\n");
    match &plan.network {
        Network::None => rules.push_str("(deny network*)\n"),
        Network::Ports(ports) => {
            rules.push_str("(deny network*)\n(allow network-outbound (remote unix-socket))\n");
            for port in ports {
                let _ = writeln!(rules, "(allow network-outbound (remote tcp \"*:{port}\"))");
            }
        }
        Network::Connect => rules.push_str("(deny network-inbound (local tcp \"*:*\"))\n"),
        Network::Any => {}
    }
    rules
}
