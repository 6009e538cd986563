//! Whether work was late, and by how many days.

use jiff::{SignedDuration, Span, ZonedDateTime};
use serde::{Deserialize, Serialize};

use crate::doubt::Doubt;
use crate::time;

/// The class's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deadline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<ZonedDateTime>,
    /// Otherwise a whole minute includes its seconds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_to_the_second: bool,
    /// Percent of the maximum for each started day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_penalty: Option<f64>,
    /// In minutes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grace: Option<u32>,
}

/// When work came in.
#[derive(Debug, Clone)]
pub(crate) enum Arrival {
    At(ZonedDateTime),
    /// Two worksheets date one upload.
    Either([ZonedDateTime; 2]),
    /// With why.
    Unknown(String),
    /// The platform keeps no times, or tells only of late work.
    Unremarked,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) enum Lateness {
    /// There is no deadline, or no time to hold against it.
    #[default]
    Untimed,
    OnTime,
    Late {
        days: u32,
        due: ZonedDateTime,
        came: ZonedDateTime,
    },
    Unknown(Doubt),
}

/// A student's own deadline, or why it cannot be read.
pub(crate) type Extension = Result<ZonedDateTime, String>;

impl Deadline {
    pub(crate) fn rate(&self) -> f64 {
        self.late_penalty.unwrap_or(0.0)
    }

    /// The work had come in by the time that it was `seen`.
    pub(crate) fn judge(
        &self,
        arrival: &Arrival,
        extensions: &[Extension],
        seen: &ZonedDateTime,
    ) -> Lateness {
        let Some((due, last)) = self.latest(extensions) else { return Lateness::Untimed };
        let days = |time| self.days_late(&last, time);
        let unknown = |why: String| Lateness::Unknown(Doubt::Arrival(why));
        let came = match arrival {
            Arrival::Unremarked => return Lateness::Untimed,
            Arrival::Unknown(_) if days(seen) == 0 => return Lateness::OnTime,
            Arrival::Unknown(why) => return unknown(why.clone()),
            Arrival::Either([first, second]) if days(first) != days(second) => {
                let (first, second) = (time::shown(first), time::shown(second));
                return unknown(format!(
                    "one worksheet dates it {first} and another {second}, so the download may be \
                     out of date"
                ));
            }
            Arrival::At(came) | Arrival::Either([came, _]) => came,
        };
        match (days(came), extensions.iter().find_map(|it| it.clone().err())) {
            (0, _) => Lateness::OnTime,
            (_, Some(why)) => Lateness::Unknown(Doubt::Deadline(why)),
            (days, None) => {
                Lateness::Late { days, came: came.with_time_zone(due.time_zone().clone()), due }
            }
        }
    }

    /// Whether somebody with one of these `extensions`, or with none, may yet hand in on time.
    pub(crate) fn is_open(&self, extensions: &[Extension], now: &ZonedDateTime) -> bool {
        extensions.iter().any(Result::is_err)
            || self.latest(extensions).is_some_and(|(_, last)| self.days_late(&last, now) == 0)
    }

    /// The deadline that holds and its last second. An extension leaves nobody worse off.
    fn latest(&self, extensions: &[Extension]) -> Option<(ZonedDateTime, ZonedDateTime)> {
        let with_last_second = |due: &ZonedDateTime, is_to_the_second: bool| {
            let due = due.with_time_zone(self.due.as_ref().unwrap_or(due).time_zone().clone());
            let seconds = if is_to_the_second || due.second() != 0 { 0 } else { 59 };
            let last = due.saturating_add(SignedDuration::from_secs(seconds));
            (due, last)
        };
        // A spreadsheet adds `:00` to the time of an extension.
        let own = extensions.iter().flatten().map(|due| with_last_second(due, false));
        let class = self.due.iter().map(|due| with_last_second(due, self.is_to_the_second));
        own.chain(class).max_by_key(|(_, last)| last.timestamp())
    }

    /// A day ends at the deadline's time of day, also across a change of clocks.
    fn days_late(&self, last: &ZonedDateTime, came: &ZonedDateTime) -> u32 {
        // A platform may know a time to a fraction of a second, which no student sees.
        let second = |time: &ZonedDateTime| time.timestamp().as_second();
        if second(came) <= second(last) + 60 * i64::from(self.grace.unwrap_or(0)) {
            return 0;
        }
        let mut days = 1;
        while last.checked_add(Span::new().days(days)).is_ok_and(|end| second(&end) < second(came))
        {
            days += 1;
        }
        days
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    fn days(deadline: &Deadline, extension: Option<&str>, came: &str) -> u32 {
        let at = |text| time::parse(text, &TimeZone::get("Europe/Paris").unwrap());
        let deadline = Deadline { due: at("2026-10-24 23:59").ok(), ..deadline.clone() };
        let (came, extensions) = (at(came).unwrap(), Vec::from_iter(extension.map(at)));
        match deadline.judge(&Arrival::At(came.clone()), &extensions, &came) {
            Lateness::OnTime => 0,
            Lateness::Late { days, .. } => days,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_deadline_includes_its_minute_and_a_day_of_25_hours_is_one_day() {
        let came = [
            "2026-10-24 23:59:59.9",
            "2026-10-25 00:00",
            "2026-10-25 23:59:59",
            "2026-10-26 00:00",
        ];
        assert_eq!(came.map(|it| days(&Deadline::default(), None, it)), [0, 1, 1, 2]);
        let exact = Deadline { is_to_the_second: true, ..Deadline::default() };
        assert_eq!(days(&exact, None, "2026-10-24 23:59:01"), 1);
    }

    #[test]
    fn grace_forgives_a_little_and_moves_no_later_day() {
        let deadline = Deadline { grace: Some(3), ..Deadline::default() };
        let came = ["2026-10-25 00:02:59", "2026-10-25 00:03", "2026-10-26 00:01"];
        assert_eq!(came.map(|it| days(&deadline, None, it)), [0, 1, 2]);
        assert_eq!(days(&deadline, Some("2026-10-27 12:00"), "2026-10-27 12:03"), 0);
    }

    #[test]
    fn an_extension_that_the_class_has_overtaken_costs_nothing() {
        assert_eq!(days(&Deadline::default(), Some("2026-10-20 12:00"), "2026-10-24 20:00"), 0);
    }
}
