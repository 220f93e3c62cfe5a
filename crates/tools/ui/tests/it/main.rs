#[cfg(unix)]
mod axe;
mod behaviour;
mod devices;
mod journal;
mod rig;
mod saved;
mod screenshot;

/// Makes a test of each scenario, over one driver.
macro_rules! over {
    ($driver:ident: $($module:ident::$scenario:ident,)*) => {
        mod $driver {$(
            #[test]
            fn $scenario() {
                crate::behaviour::$module::$scenario(&mut crate::rig::Rig::over(stringify!($driver)));
            }
        )*}
    };
}

behaviour::scenarios!(over, adb);
behaviour::scenarios!(over, agent);
behaviour::scenarios!(over, dying_agent);
