use pebble::repl::{Environment, Reader};
use pebble::{Level, Linking, Source};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const PROGRAMS: [&str; 3] = [
    include_str!("../../cases/tour.pbl"),
    include_str!("../../cases/control.pbl"),
    include_str!("../../cases/values.pbl"),
];

const PIECES: &str = r#"fn struct extern let var if else while for in return break continue as
    int float bool str main print assert x ( ) [ ] { } , ; : . .. ..= -> = += + - * / % << && !
    == < 0 1 1.5 1e 0x 9223372036854775808 true "a" "\u{ " \ /* */ // é"#;

fn piece() -> impl Strategy<Value = &'static str> {
    select(PIECES.split_whitespace().chain(["\n"]).collect::<Vec<_>>())
}

/// Whatever the checker accepts must become IR that LLVM's verifier accepts.
fn compiles_or_is_refused(text: &str) {
    match pebble::check(&Source::new("p.pbl", text)) {
        Ok(program) => drop(pebble::compile(&program, Linking::Jit, Level::O0).unwrap()),
        Err(diagnostics) => assert!(diagnostics.to_string().contains("p.pbl")),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(24),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_text_panics(text in any::<Vec<char>>()) {
        compiles_or_is_refused(&String::from_iter(text));
    }

    #[test]
    fn no_edit_of_a_right_program_panics(
        program in select(&PROGRAMS),
        place in any::<Index>(),
        replacement in piece(),
    ) {
        let mut words: Vec<_> = program.split(' ').filter(|word| !word.is_empty()).collect();
        *place.get_mut(&mut words) = replacement;
        compiles_or_is_refused(&words.join(" "));
    }

    #[test]
    fn no_session_panics(pieces in prop::collection::vec(piece(), 0..24)) {
        let (mut reader, mut environment) = (Reader::default(), Environment::default());
        let mut entries: Vec<_> = pieces.join(" ").lines().flat_map(|line| reader.read(line)).collect();
        entries.extend(reader.finish());
        for entry in entries {
            match environment.enter(&entry) {
                Ok(None) => {}
                Ok(Some(line)) => drop(pebble::compile(&line, Linking::Jit, Level::O0).unwrap()),
                Err(diagnostics) => prop_assert!(diagnostics.to_string().contains("<repl:")),
            }
        }
    }
}
