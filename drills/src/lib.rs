//! Generates, marks and explains drills and quizzes.
