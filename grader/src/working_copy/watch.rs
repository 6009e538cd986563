//! Waits for a student to save.

use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(100);

/// What `read` gives once that has changed from `last`, and has settled.
///
/// It polls, because on a Windows drive under WSL and on network disks a save raises no event.
pub fn next_save<T: PartialEq>(last: &T, read: impl Fn() -> T) -> T {
    let mut before = read();
    loop {
        std::thread::sleep(PAUSE);
        let now = read();
        // An editor saves in several steps.
        if now != *last && now == before {
            return now;
        }
        before = now;
    }
}
