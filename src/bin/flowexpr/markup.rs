//! Text from a log, made safe for where it is written.

/// The most characters of one name that a message shows.
const LONGEST_SHOWN: usize = 80;

pub fn shortened(shown: impl ToString) -> String {
    let text = shown.to_string();
    text.char_indices()
        .nth(LONGEST_SHOWN)
        .map_or_else(|| text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// For HTML and XML. XML cannot hold most control characters in any form.
pub fn escaped(text: &str) -> String {
    let is_banned = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    quick_xml::escape::escape(text.replace(is_banned, "\u{fffd}")).into_owned()
}

/// A CSV cell. A spreadsheet would run one that starts like a formula, unless an apostrophe is first.
pub fn cell(text: &str) -> String {
    let guard = if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
    {
        "'"
    } else {
        ""
    };
    // Some spreadsheets split at semicolons and tabs.
    match text.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => format!("\"{guard}{}\"", text.replace('"', "\"\"")),
        false => format!("{guard}{text}"),
    }
}
