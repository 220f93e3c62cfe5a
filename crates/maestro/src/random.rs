//! Made-up input.

use serde::{Deserialize, Serialize};

const GIVEN_NAMES: [&str; 12] =
    ["Alex", "Bea", "Chen", "Dara", "Emil", "Farah", "Gil", "Hana", "Ivo", "Jun", "Kira", "Luca"];
const FAMILY_NAMES: [&str; 12] = [
    "Adler", "Brook", "Costa", "Demir", "Ellis", "Frank", "Gupta", "Holm", "Ito", "Jones", "Kaya",
    "Lopez",
];
const CITIES: [&str; 8] = ["Accra", "Bergen", "Cusco", "Dublin", "Izmir", "Kyoto", "Lyon", "Perth"];
const COUNTRIES: [&str; 8] =
    ["Brazil", "Canada", "Ghana", "India", "Japan", "Norway", "Peru", "Spain"];
const COLOURS: [&str; 8] = ["amber", "blue", "green", "indigo", "orange", "red", "teal", "violet"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Random {
    Letters(u16),
    Digits(u16),
    Email,
    Person,
    City,
    Country,
    Colour,
}

impl Random {
    pub fn draw(self) -> String {
        let one_of = |words: &[&str]| words[fastrand::usize(..words.len())].to_owned();
        match self {
            Self::Letters(length) => (0..length).map(|_| fastrand::lowercase()).collect(),
            // A leading zero would be lost by a field that holds a number.
            Self::Digits(length) => {
                (0..length).map(|i| fastrand::char(if i == 0 { '1' } else { '0' }..='9')).collect()
            }
            Self::Email => format!("{}@example.com", Self::Letters(12).draw()),
            Self::Person => format!("{} {}", one_of(&GIVEN_NAMES), one_of(&FAMILY_NAMES)),
            Self::City => one_of(&CITIES),
            Self::Country => one_of(&COUNTRIES),
            Self::Colour => one_of(&COLOURS),
        }
    }
}
