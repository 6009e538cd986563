//! The scheduler on a runner that has no processes and no clock.

use std::sync::Mutex;

use contain::Program;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use support::Problem;

use super::*;

#[derive(Debug, Clone, Copy)]
enum Behaviour {
    /// In milliseconds.
    Sleeps(u64),
    Spins(u64),
    Crashes,
}

/// What the machine does to a job's first tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mishap {
    Killed,
    WardenLost,
    Overloaded,
    Stalled,
}

#[derive(Debug)]
struct Fake {
    cases: Vec<Behaviour>,
    /// For each case, those that are still to come.
    mishaps: Mutex<Vec<Vec<Mishap>>>,
    spent: Mutex<Duration>,
}

impl Fake {
    fn of(cases: Vec<Behaviour>, mishaps: Vec<Vec<Mishap>>) -> Self {
        Self { cases, mishaps: Mutex::new(mishaps), spent: Mutex::default() }
    }

    fn ends(&self, order: &[usize], threads: usize) -> Result<Vec<End>, MachineFault> {
        let job = |case: &usize| Job {
            args: vec![case.to_string()],
            ..Job::new(Program::Course, limits())
        };
        let jobs: Vec<_> = order.iter().map(job).collect();
        let ranks: Vec<_> = (0..jobs.len()).map(|at| (at * threads % 3) as u8).collect();
        let (read, on_done) = (&|_, outcome: Outcome| Ok(outcome.end), &|_: &End| ());
        Schedule { runner: self, threads, jobs: &jobs, ranks: &ranks, read, on_done }.run()
    }
}

fn limits() -> Limits {
    crate::manifest::Limits::default().into()
}

fn alone(behaviour: Behaviour, limits: &Limits) -> (End, Duration) {
    let within = |millis, limit, kind| match Duration::from_millis(millis) {
        time if time > limit => (End::Exceeded(kind), limit),
        time => (End::Exited(0), time),
    };
    match behaviour {
        Behaviour::Sleeps(millis) => within(millis, limits.wall, Limit::Wall),
        Behaviour::Spins(millis) => within(millis, limits.cpu, Limit::Cpu),
        Behaviour::Crashes => (End::Signalled(Signal::SEGV), Duration::ZERO),
    }
}

impl Runner for Fake {
    fn run(&self, job: &Job) -> Result<Outcome, MachineFault> {
        let case: usize = job.args[0].parse().unwrap();
        let (end, wall) = match self.mishaps.lock().unwrap().get_mut(case).and_then(Vec::pop) {
            Some(Mishap::Killed) => (End::Signalled(Signal::KILL), Duration::ZERO),
            Some(Mishap::WardenLost) => return Err(Problem::machine("no warden").into()),
            Some(Mishap::Overloaded) => return Err(MachineFault::Overloaded),
            Some(Mishap::Stalled) => (End::Exceeded(Limit::Wall), job.limits.wall),
            None => alone(self.cases[case], &job.limits),
        };
        *self.spent.lock().unwrap() += wall;
        let (stdout, stderr, report) = Default::default();
        Ok(Outcome { end, stdout, stderr, report, wall })
    }

    fn run_alone(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.run(job)
    }

    fn affords(&self, _: &Limits) -> Result<(), MachineFault> {
        Ok(())
    }
}

const HANGS: [Behaviour; 2] = [Behaviour::Sleeps(u64::MAX), Behaviour::Spins(u64::MAX)];

/// Up to 80 cases, of which any share hangs, each with at most one mishap. Also an order for them.
fn submissions() -> impl Strategy<Value = (Vec<(Behaviour, Vec<Mishap>)>, Vec<usize>)> {
    let mishaps = [Mishap::Killed, Mishap::WardenLost, Mishap::Overloaded];
    (1..80usize, 0..40u32).prop_flat_map(move |(count, hanging)| {
        let behaviour = prop_oneof![
            1 => (0..3500u64).prop_map(Behaviour::Sleeps),
            1 => (0..2500u64).prop_map(Behaviour::Spins),
            1 => Just(Behaviour::Crashes),
            hanging + 1 => prop::sample::select(&HANGS[..]),
        ];
        let mishaps = prop::sample::subsequence(mishaps.to_vec(), 0..=1);
        let order = Just(Vec::from_iter(0..count)).prop_shuffle();
        (prop::collection::vec((behaviour, mishaps), count), order)
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(500) })]

    #[test]
    fn a_case_ends_as_it_would_alone((cases, order) in submissions(), threads in 1..5usize) {
        let (cases, mishaps): (Vec<_>, _) = cases.into_iter().unzip();
        let ends_alone = |limits: &Limits| -> Vec<_> {
            order.iter().map(|&case| alone(cases[case], limits).0).collect()
        };
        let brief = Limits { cpu: limits().cpu / GLANCE, wall: limits().wall / GLANCE, ..limits() };
        let (expected, at_a_glance) = (ends_alone(&limits()), ends_alone(&brief));
        let (sample, _) = split(&vec![Job::new(Program::Course, limits()); order.len()]);
        // The one exception, without which nothing could bound the time that a hang takes.
        let shows_no_life = sample.iter().all(|&at| expected[at].is_timeout())
            && at_a_glance.iter().all(|end| end.is_timeout());

        let ends = Fake::of(cases.clone(), mishaps).ends(&order, threads).unwrap();
        prop_assert_eq!(ends, if shows_no_life { at_a_glance } else { expected });
    }
}

#[test]
fn a_slow_case_keeps_its_time_beside_any_hang_of_a_few_cases() {
    for first_hang in 0..64 {
        let mut cases = vec![Behaviour::Sleeps(400); 64];
        cases[first_hang..(first_hang + 50).min(64)].fill(HANGS[0]);
        let expected: Vec<_> = cases.iter().map(|&case| alone(case, &limits()).0).collect();
        assert_eq!(Fake::of(cases, Vec::new()).ends(&Vec::from_iter(0..64), 1), Ok(expected));
    }
}

#[test]
fn a_submission_that_hangs_everywhere_takes_two_cores_under_25_seconds() {
    for hang in HANGS {
        let fake = Fake::of(vec![hang; 90], Vec::new());
        assert!(fake.ends(&Vec::from_iter(0..90), 2).unwrap().iter().all(|end| end.is_timeout()));
        assert!(*fake.spent.lock().unwrap() / 2 < Duration::from_secs(25));
    }
}

#[test]
fn a_stall_is_tried_again_and_a_mishap_that_comes_twice_is_no_verdict() {
    let after = |mishaps| Fake::of(vec![Behaviour::Spins(1)], vec![mishaps]).ends(&[0], 1);
    assert_eq!(after(vec![Mishap::Stalled]), Ok(vec![End::Exited(0)]));
    assert_eq!(after(vec![Mishap::Killed; 2]), Err(MachineFault::Killed(Signal::KILL)));
    assert_eq!(after(vec![Mishap::Overloaded; 2]), Err(MachineFault::Overloaded));
}

#[test]
#[should_panic = "in a sampled case"]
fn a_panic_in_a_sampled_case_keeps_no_other_thread_waiting() {
    let jobs = vec![Job { args: vec!["0".into()], ..Job::new(Program::Course, limits()) }; 90];
    let runner = &Fake::of(vec![HANGS[0]], Vec::new());
    let read = &|at, _| if at == 0 { panic!("in a sampled case") } else { Ok(()) };
    let _ = Schedule { runner, threads: 2, jobs: &jobs, ranks: &[], read, on_done: &|()| () }.run();
}
