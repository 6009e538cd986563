//! Builds, runs, judges and reports on lab submissions.
