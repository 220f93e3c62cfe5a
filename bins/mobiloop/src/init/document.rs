//! Sets values in a JSON or TOML file, and keeps its comments, order and layout.

use std::fmt;

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use mobiloop_outcome::{Error, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    JsonWithComments,
    Toml,
}

#[derive(Clone, Copy)]
pub enum Setting<'a> {
    Text(&'a str),
    EmptyList,
}

pub enum Document {
    Json(CstRootNode),
    /// toml_edit writes `\n` whatever it read.
    Toml {
        tables: DocumentMut,
        is_crlf: bool,
    },
}

impl Document {
    pub fn parse(text: &str, format: Format) -> Result<Self> {
        let invalid = |kind: &str, why: String| {
            Error::invalid(format!("not valid {kind}: {why}"))
                .next("Nothing was written. Mend the file and run this again.")
        };
        if format == Format::Toml {
            // The error's own text quotes the line, which may hold another server's key.
            let tables = text.parse().map_err(|error: toml_edit::TomlError| {
                let before =
                    error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
                invalid(
                    "TOML",
                    format!("{} on line {}", error.message(), before.matches('\n').count() + 1),
                )
            })?;
            return Ok(Self::Toml { tables, is_crlf: text.contains("\r\n") });
        }
        let is_lenient = format == Format::JsonWithComments;
        let options = ParseOptions {
            allow_comments: is_lenient,
            allow_trailing_commas: is_lenient,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        CstRootNode::parse(text, &options)
            .map(Self::Json)
            .map_err(|error| invalid("JSON", error.to_string()))
    }

    /// Whether the value at `path` is `wanted`; `None` if there is none.
    pub fn holds(&mut self, path: &[&str], wanted: Setting) -> Result<Option<bool>> {
        let (key, parents) = path.split_last().ok_or_else(|| Error::internal("An empty path"))?;
        Ok(match self {
            Self::Json(root) => json_object(root, parents)?
                .get(key)
                .and_then(|field| field.value())
                .map(|value| match wanted {
                    Setting::Text(text) => value
                        .as_string_lit()
                        .is_some_and(|own| own.decoded_value().is_ok_and(|own| own == text)),
                    Setting::EmptyList => {
                        value.as_array().is_some_and(|list| list.elements().is_empty())
                    }
                }),
            Self::Toml { tables, .. } => {
                toml_table(tables, parents)?.get(key).map(|value| match wanted {
                    Setting::Text(text) => value.as_str() == Some(text),
                    Setting::EmptyList => value.as_array().is_some_and(Array::is_empty),
                })
            }
        })
    }

    pub fn set(&mut self, path: &[&str], setting: Setting) -> Result<()> {
        let (key, parents) = path.split_last().ok_or_else(|| Error::internal("An empty path"))?;
        match self {
            Self::Json(root) => {
                let value = match setting {
                    Setting::Text(text) => CstInputValue::String(text.to_owned()),
                    Setting::EmptyList => CstInputValue::Array(Vec::new()),
                };
                let object = json_object(root, parents)?;
                match object.get(key) {
                    Some(field) => field.set_value(value),
                    None => drop(object.append(key, value)),
                }
            }
            Self::Toml { tables, .. } => {
                *toml_table(tables, parents)?.entry(key).or_insert(Item::None) = match setting {
                    Setting::Text(text) => toml_edit::value(text),
                    Setting::EmptyList => toml_edit::value(Array::new()),
                };
            }
        }
        Ok(())
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(root) => root.fmt(f),
            Self::Toml { tables, is_crlf: false } => tables.fmt(f),
            Self::Toml { tables, .. } => {
                f.write_str(&tables.to_string().replace("\r\n", "\n").replace('\n', "\r\n"))
            }
        }
    }
}

fn not_a_table(name: &str) -> Error {
    Error::invalid(format!("{name} is not an object or table"))
        .next("Nothing was written. Mend the file and run this again.")
}

/// Creates the objects along `path` that are missing.
fn json_object(root: &CstRootNode, path: &[&str]) -> Result<CstObject> {
    let top = root.object_value_or_create().ok_or_else(|| not_a_table("its content"))?;
    path.iter().try_fold(top, |object, key| {
        object.object_value_or_create(key).ok_or_else(|| not_a_table(key))
    })
}

fn toml_table<'a>(tables: &'a mut DocumentMut, path: &[&str]) -> Result<&'a mut dyn TableLike> {
    path.iter().try_fold(tables.as_table_mut() as &mut dyn TableLike, |table, key| {
        if !table.contains_key(key) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(key, Item::Table(new));
        }
        table.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| not_a_table(key))
    })
}
