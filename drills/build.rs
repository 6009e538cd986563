//! Lists the quizzes that are built in. A student edition has only those that were chosen for it.

use std::path::Path;
use std::{env, fs};

const CHAPTERS: [&str; 2] = ["10", "24"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let quizzes = Path::new(&env::var("CARGO_MANIFEST_DIR")?).with_file_name("quizzes");
    let files = CHAPTERS.map(|chapter| (chapter, quizzes.join(format!("ch{chapter}.yaml"))));
    let present = files.iter().filter(|(_, path)| path.exists());
    let list: String =
        present.map(|(chapter, path)| format!("({chapter:?}, include_str!({path:?})),")).collect();
    println!("cargo::rerun-if-changed={}", quizzes.display());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("quizzes.rs"), format!("&[{list}]"))?)
}
