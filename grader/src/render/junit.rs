//! JUnit XML, with one test case for each row of the matrix.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use support::text::printable;
use support::{Context, Result};

use super::failure;
use super::index::Index;
use crate::report::{Report, Status};

pub fn junit(report: &Report) -> Result<String> {
    let report = &Index::of(report);
    let name = format!("lab {}", printable(&report.lab));
    let mut suite = TestSuite::new(&name);
    let (score, most) = (report.score.into(), report.max_score.into());
    for (name, value) in [("seed", report.seed), ("score", score), ("max_score", most)] {
        suite.add_property(quick_junit::Property::new(name, value.to_string()));
    }
    for test in &report.tests {
        let mut status = match test.status {
            Status::Passed => TestCaseStatus::success(),
            Status::Skipped => TestCaseStatus::skipped(),
            Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        if let Some((label, details)) = failure::of_test(report, test) {
            status.set_message(&*printable(&label)).set_description(&*printable(&details));
        }
        let mut case = TestCase::new(&test.name, status);
        case.set_classname(&name);
        suite.add_test_case(case);
    }
    let mut document = quick_junit::Report::new("course");
    document.add_test_suite(suite);
    document.to_string().or_machine("write JUnit XML")
}
