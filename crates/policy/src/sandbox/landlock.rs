use landlock::{
    ABI, AccessFs, AccessNet, BitFlags, LandlockStatus, NetPort, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::{Network, Plan, Report};

/// Applies as much of the plan to the calling thread as the kernel can.
pub(super) fn restrict(plan: &Plan) -> Result<Report, RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    let is_offline = plan.network == Network::None;
    let (refused, ports): (BitFlags<AccessNet>, &[u16]) = match &plan.network {
        Network::None => (
            AccessNet::BindTcp
                | AccessNet::ConnectTcp
                | AccessNet::BindUdp
                | AccessNet::ConnectSendUdp,
            &[],
        ),
        // UDP stays, for name lookups.
        Network::Ports(ports) => (AccessNet::BindTcp | AccessNet::ConnectTcp, ports),
        Network::Connect => (AccessNet::BindTcp.into(), &[]),
        Network::Any => (BitFlags::EMPTY, &[]),
    };

    let mut ruleset = Ruleset::default().handle_access(writes)?;
    if !refused.is_empty() {
        ruleset = ruleset.handle_access(refused)?;
    }
    if is_offline {
        ruleset = ruleset.handle_access(AccessFs::ResolveUnix)?.scope(Scope::AbstractUnixSocket)?;
    }
    let port_rules =
        ports.iter().map(|port| Ok::<_, RulesetError>(NetPort::new(*port, AccessNet::ConnectTcp)));
    let status = ruleset
        .create()?
        .add_rules(path_beneath_rules(plan.writable(), writes))?
        .add_rules(port_rules)?
        .restrict_self()?;

    let LandlockStatus::Available { effective_abi: abi, .. } = status.landlock else {
        return Ok(Report::unconfined("this kernel has no Landlock, or has it turned off"));
    };
    let is_enforced = status.ruleset != RulesetStatus::NotEnforced;
    let gaps = [
        (ABI::V3, true, "truncating a file"),
        (ABI::V4, !refused.is_empty(), "TCP"),
        (ABI::V9, is_offline, "Unix sockets"),
        (ABI::V10, is_offline, "UDP"),
    ];
    Ok(Report {
        mechanism: format!("Landlock ABI {}", abi as i32),
        limits_writes: is_enforced,
        limits_tcp: is_enforced && abi >= ABI::V4 && !refused.is_empty(),
        gaps: gaps
            .into_iter()
            .filter(|(since, applies, _)| *applies && abi < *since)
            .map(|(.., gap)| gap)
            .collect(),
    })
}
