//! Times as staff, spreadsheets and the platforms write them.

use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

pub const EXAMPLE: &str =
    "write it as `2026-03-01 23:59`, and add `+01:00` or `Europe/Paris` if you like";

const YEAR_FIRST: [&str; 6] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d %B %Y", "%B %d %Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m/%d/%y"];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d/%m/%y"];
const CLOCKS: [&str; 4] = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"];

/// `zone` is for a time that names none.
pub fn parse(text: &str, zone: &TimeZone) -> Result<ZonedDateTime, String> {
    let unreadable = || format!("`{text}` is not a time");
    let text = text.replace(',', " ");
    let mut words: Vec<_> = text.split_whitespace().collect();
    // Moodle starts with the day of the week.
    words.retain(|word| !word.ends_with("day"));
    let named = words.split_last().and_then(|(last, rest)| Some((zone_named(last)?, rest)));
    let (zone, words) = named.unwrap_or((zone.clone(), &words));
    let text = words.join(" ");
    if let Ok(zoned) = text.parse::<ZonedDateTime>() {
        return Ok(zoned);
    }
    if let Ok(instant) = text.parse::<Timestamp>() {
        let offset = text.rfind(['+', '-']).and_then(|at| zone_named(&text[at..]));
        return Ok(instant.to_zoned_datetime(offset.unwrap_or(TimeZone::UTC)));
    }
    let read = |dates: &[&str]| {
        let formats = dates.iter().flat_map(|date| {
            CLOCKS.iter().flat_map(move |clock| [" ", "T"].map(|gap| format!("{date}{gap}{clock}")))
        });
        let times = formats.filter_map(|format| DateTime::strptime(format, &text).ok());
        times.into_iter().find(|time| time.year() > 1999)
    };
    let time = match (read(&YEAR_FIRST), read(&MONTH_FIRST), read(&DAY_FIRST)) {
        (None, Some(one), Some(other)) if one != other => {
            return Err(format!("`{text}` could be {} or {}", one.date(), other.date()));
        }
        (one, second, third) => one.or(second).or(third).ok_or_else(unreadable)?,
    };
    time.to_zoned_datetime(zone).map_err(|_| unreadable())
}

/// The same for a deadline, where a date alone means the end of that day.
pub fn parse_deadline(text: &str, zone: &TimeZone) -> Result<ZonedDateTime, String> {
    let day = Date::strptime(YEAR_FIRST[0], text.trim()).ok().filter(|day| day.year() > 1999);
    parse(&day.map_or(text.to_owned(), |day| format!("{day} 23:59:59")), zone)
}

fn zone_named(word: &str) -> Option<TimeZone> {
    match word {
        "Z" => Some(TimeZone::UTC),
        _ => DateTimeParser::new().parse_time_zone(word).ok(),
    }
}

pub fn shown(time: &ZonedDateTime) -> String {
    let format = if time.second() == 0 { "%F %H:%M" } else { "%F %T" };
    format!("{} {}", time.strftime(format), zone_of(time))
}

pub fn zone_of(time: &ZonedDateTime) -> String {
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
        for text in ["2026-03-14", "2026-02-30 10:00", "tomorrow", "", "2026-03-14 10:00 Mars/Base"]
        {
            assert!(complaint(text).ends_with("is not a time"));
        }
    }
}
