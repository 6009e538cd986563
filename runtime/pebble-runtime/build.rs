fn main() {
    println!("cargo:rerun-if-changed=runtime.cpp");
    println!("cargo:rerun-if-changed=include");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flag("-fno-exceptions")
        .flag("-fvisibility=hidden")
        .warnings_into_errors(true)
        .include("include")
        .file("runtime.cpp")
        .compile("pebble_runtime");
}
