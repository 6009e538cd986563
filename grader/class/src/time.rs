//! Times as staff, spreadsheets and the platforms write them.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime};

pub(crate) const EXAMPLE: &str =
    "write it as `2026-03-01 23:59`, and add `+01:00` or `Europe/Paris` if you like";

const UNAMBIGUOUS: [&str; 12] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %B %Y", "%d %b %Y", "%B %d %Y",
    "%b %d %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y",
];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"];
const CLOCKS: [&str; 7] =
    ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M%p", "%I:%M:%S %p", "%I %p", "%I%p"];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// `zone` is for a time that names none.
pub(crate) fn parse(text: &str, zone: &TimeZone) -> Result<ZonedDateTime, String> {
    let (rest, zone) = split_zone(text, zone);
    if let Ok(zoned) = rest.parse::<ZonedDateTime>() {
        return Ok(zoned);
    }
    if let Ok(instant) = rest.parse::<Timestamp>() {
        let offset = rest.rfind(['+', '-']).and_then(|at| zone_named(&rest[at..]));
        return Ok(instant.to_zoned_datetime(offset.unwrap_or(TimeZone::UTC)));
    }
    let time = only_reading(text, |date| {
        let formats =
            CLOCKS.iter().flat_map(|clock| [" ", "T"].map(|gap| [date, gap, clock].concat()));
        formats.into_iter().find_map(|format| DateTime::strptime(format, &rest).ok())
    })?;
    time.to_zoned_datetime(zone).map_err(|_| unreadable(text))
}

/// The same for a deadline, where a date alone means the end of that day.
pub(crate) fn parse_deadline(text: &str, zone: &TimeZone) -> Result<ZonedDateTime, String> {
    let (rest, own_zone) = split_zone(text, zone);
    match only_reading(text, |date| Some(Date::strptime(date, &rest).ok()?.at(23, 59, 59, 0))) {
        Ok(end) => end.to_zoned_datetime(own_zone).map_err(|_| unreadable(text)),
        Err(why) if why == unreadable(text) => parse(text, zone),
        Err(why) => Err(why),
    }
}

/// Whether `text` has a time of day, in whatever language.
pub(crate) fn has_clock(text: &str) -> bool {
    clocks(text).any(|it| it.split(':').filter(|part| !part.is_empty()).count() > 1)
}

/// Whether that is given to the second.
pub(crate) fn has_seconds(text: &str) -> bool {
    clocks(text).any(|it| it.matches(':').count() == 2)
}

fn clocks(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit() && c != ':')
}

/// What `read` makes of `text` with some format of a date, unless two formats disagree.
fn only_reading(text: &str, read: impl Fn(&str) -> Option<DateTime>) -> Result<DateTime, String> {
    let with = |dates: &[&str]| dates.iter().filter_map(|it| read(it)).find(|it| it.year() > 1999);
    match (with(&UNAMBIGUOUS), with(&MONTH_FIRST), with(&DAY_FIRST)) {
        (None, Some(one), Some(other)) if one != other => {
            Err(format!("`{text}` could be {} or {}", one.date(), other.date()))
        }
        (one, second, third) => one.or(second).or(third).ok_or_else(|| unreadable(text)),
    }
}

fn unreadable(text: &str) -> String {
    format!("`{text}` is not a time")
}

/// The words of `text` that say when, and the zone that its last word names, or else `zone`.
fn split_zone(text: &str, zone: &TimeZone) -> (String, TimeZone) {
    let text = text.replace([',', '(', ')'], " ").replace(['\u{2212}', '\u{2013}'], "-");
    let mut words: Vec<_> = text.split_whitespace().filter_map(plain_word).collect();
    let named = words.last().and_then(|last| zone_named(last));
    if named.is_some() {
        words.pop();
        // The first word of `UTC -5`.
        words.pop_if(|word| ["UTC", "GMT"].contains(word));
    }
    (words.join(" "), named.unwrap_or_else(|| zone.clone()))
}

/// `14` for `14th` and `Mar` for `Mar.`, and nothing for a day of the week.
fn plain_word(word: &str) -> Option<&str> {
    let word = word.trim_end_matches('.');
    let lower = word.to_lowercase();
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    match lower.as_str() {
        "at" => None,
        _ if lower.len() >= 3 && WEEKDAYS.iter().any(|day| day.starts_with(&lower)) => None,
        "sept" => Some("Sep"),
        "a.m" => Some("AM"),
        "p.m" => Some("PM"),
        _ => ordinal.filter(|number| number.parse::<u8>().is_ok()).or(Some(word)),
    }
}

/// POSIX's zones are not taken, since in them `UTC-5` lies east of Greenwich.
fn zone_named(word: &str) -> Option<TimeZone> {
    let upper = word.to_uppercase();
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|it| upper.strip_prefix(it)).unwrap_or(&upper);
    let (sign, digits) = match offset.split_at_checked(1) {
        None if offset.is_empty() => return Some(TimeZone::UTC),
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        _ => return TimeZone::get(word).ok(),
    };
    let (hours, minutes) = match digits.split_once(':') {
        Some(both) => both,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "0"),
    };
    let up_to =
        |most: u8, text: &str| text.parse::<u8>().ok().filter(|it| *it <= most).map(i32::from);
    let seconds = sign * 60 * (60 * up_to(14, hours)? + up_to(59, minutes)?);
    Offset::from_seconds(seconds).ok().map(TimeZone::fixed)
}

pub(crate) fn shown(time: &ZonedDateTime) -> String {
    let format = if time.second() == 0 { "%F %H:%M" } else { "%F %T" };
    format!("{} {}", time.strftime(format), zone_of(time))
}

pub(crate) fn zone_of(time: &ZonedDateTime) -> String {
    time.time_zone().iana_name().map_or_else(|| time.strftime("%:z").to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_time_gives_it() {
        let paris = TimeZone::get("Europe/Paris").unwrap();
        for text in [
            "2026-03-14 23:05",
            "2026-03-14T23:05:00",
            "2026-03-14T22:05Z",
            "2026-03-14 22:05:00.000000000 Z",
            "2026-03-14 14:05:00 -0800",
            "2026-03-14T14:05-08:00",
            "2026-03-14 18:05 America/New_York",
            "2026-03-14T18:05[America/New_York]",
            "2026-03-14 22:05 UTC",
            "Saturday, 14 March 2026, 11:05 PM",
            "Saturday, March 14, 2026, 11:05\u{202f}PM",
            "3/14/2026 11:05:00 PM",
            "14/03/26 23:05",
            "14.03.2026 23:05",
            "14 Mar 2026 23:05",
            "14-Mar-26 23:05",
            "Sat, Mar. 14th 2026 at 11:05pm",
            "14. March 2026 11:05 p.m.",
            "2026-03-14 17:05 UTC-5",
            "2026-03-14 17:05 (GMT\u{2212}05:00)",
            "2026-03-14 17:05 UTC -5",
            "2026-03-15 03:35 utc+5:30",
        ] {
            assert_eq!(
                parse(text, &paris).unwrap().timestamp().to_string(),
                "2026-03-14T22:05:00Z"
            );
        }
    }

    #[test]
    fn a_time_is_not_guessed_at() {
        let complaint = |text| parse(text, &TimeZone::UTC).unwrap_err();
        assert_eq!(complaint("3/4/2026 9:00"), "`3/4/2026 9:00` could be 2026-03-04 or 2026-04-03");
        let zoned =
            ["Mars/Base", "PST8", "CET+1", "UTC+99"].map(|it| format!("2026-03-14 10:00 {it}"));
        for text in
            zoned.iter().map(|it| &**it).chain(["2026-03-14", "2026-02-30 10:00", "today", ""])
        {
            assert!(parse(text, &TimeZone::UTC).unwrap_err().ends_with("is not a time"));
        }
        assert!(parse_deadline("3/4/2026", &TimeZone::UTC).unwrap_err().contains("could be"));
    }

    #[test]
    fn a_deadline_that_is_only_a_day_ends_with_it() {
        for text in
            ["2026-03-18", "3/18/2026", "18/03/26", "18.03.2026", "18-Mar-26", "March 18, 2026"]
        {
            let due = parse_deadline(&format!("{text} UTC-5"), &TimeZone::UTC).unwrap();
            assert_eq!(due.timestamp().to_string(), "2026-03-19T04:59:59Z");
        }
    }
}
