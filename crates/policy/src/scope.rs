//! Lets guard types check themselves while serde parses a call's arguments.

use std::{cell::RefCell, fmt::Display, sync::Arc};

use mobiloop_outcome::{Error, Result};
use serde::{Deserialize, Deserializer, de};

use crate::Config;

struct Scope {
    config: Arc<Config>,
    /// serde errors carry only text, so a guard's own error waits here.
    refusal: Option<Error>,
}

thread_local! {
    static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) };
}

/// Puts the enclosing scope back, after a panic too.
struct Restore(Option<Scope>);

impl Drop for Restore {
    fn drop(&mut self) {
        SCOPE.set(self.0.take());
    }
}

/// Runs `parse` with `config` as what guard types check against.
///
/// If it fails, a guard's own error wins; any other failure is an invalid argument.
pub fn parse_with<T, E: Display>(
    config: &Arc<Config>,
    parse: impl FnOnce() -> Result<T, E>,
) -> Result<T> {
    let _restore = Restore(SCOPE.replace(Some(Scope { config: config.clone(), refusal: None })));
    parse().map_err(|error| {
        let refusal = SCOPE.take().and_then(|scope| scope.refusal);
        refusal.unwrap_or_else(|| Error::invalid(error.to_string()))
    })
}

/// The configuration of the enclosing [`parse_with`].
pub(crate) fn config() -> Result<Arc<Config>> {
    SCOPE
        .with_borrow(|scope| scope.as_ref().map(|scope| scope.config.clone()))
        .ok_or_else(|| Error::internal("A guarded value was parsed outside parse_with"))
}

pub(crate) fn checked<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    check: impl FnOnce(&str) -> Result<T>,
) -> Result<T, D::Error> {
    check(&String::deserialize(deserializer)?).map_err(|error| {
        let failure = de::Error::custom(&error.message);
        SCOPE.with_borrow_mut(|scope| {
            if let Some(scope) = scope {
                scope.refusal = Some(error);
            }
        });
        failure
    })
}

/// Makes a type with `as_str` a plain string on the wire, which `$check` admits.
macro_rules! guarded_string {
    ($name:ident, $check:expr) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::scope::checked(from, $check)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(self.as_str())
            }
        }

        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}
pub(crate) use guarded_string;
