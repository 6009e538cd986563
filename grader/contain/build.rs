//! Builds the library that gives a job's programs a `/tmp` of their own.

const SOURCE: &str = "src/linux/own.c";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    if std::env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let mut compiler = cc::Build::new().opt_level(1).debug(false).get_compiler().to_command();
    compiler.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", SOURCE, "-ldl", "-lpthread"]);
    let status = compiler.arg("-o").arg(std::env::var("OUT_DIR")? + "/own.so").status()?;
    if status.success() { Ok(()) } else { Err(format!("{SOURCE} does not compile").into()) }
}
