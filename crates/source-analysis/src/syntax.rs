//! From a file's text to its syntax tree. Nothing here knows of screens.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// Error recovery can take very long on text that is not code.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Dart,
    Java,
    Kotlin,
    Swift,
    TypeScript,
    /// JavaScript too, whose files may hold JSX.
    Tsx,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "dart" => Self::Dart,
            "java" => Self::Java,
            "kt" => Self::Kotlin,
            "swift" => Self::Swift,
            "ts" => Self::TypeScript,
            "tsx" | "js" | "jsx" => Self::Tsx,
            _ => return None,
        })
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::TypeScript | Self::Tsx)
    }

    fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Dart => tree_sitter_dart::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Kotlin => tree_sitter_kotlin_sg::LANGUAGE,
            Self::Swift => tree_sitter_swift::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        }
        .into()
    }
}

/// Broken code still gives a tree, with error nodes. `None` means that parsing took too long.
pub fn parse(language: Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).expect("the grammars suit this tree-sitter");
    let started = Instant::now();
    let mut go_on = |_: &ParseState| match started.elapsed() < PATIENCE {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let text =
        if language == Language::Kotlin { without_composable_types(text) } else { text.into() };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(
        &mut read,
        None,
        Some(ParseOptions::new().progress_callback(&mut go_on)),
    )
}

/// The Kotlin grammar reads `@Composable () -> Unit` as an annotation with arguments, and loses the
/// declaration. Blanking the word keeps every offset.
fn without_composable_types(text: &str) -> Cow<'_, str> {
    const WORD: &str = "@Composable";
    let mut blanked = Cow::Borrowed(text);
    for (at, _) in text.match_indices(WORD) {
        let end = at + WORD.len();
        if text[..at].trim_end_matches(' ').ends_with([':', '(', '<'])
            || text[end..].trim_start().starts_with('(')
        {
            blanked.to_mut().replace_range(at..end, &" ".repeat(WORD.len()));
        }
    }
    blanked
}
