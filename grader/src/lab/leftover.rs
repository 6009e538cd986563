// The labs' build script includes this file, so it may use only `std`.

/// Whether a build or an editor left this file or folder behind.
pub fn is_leftover(path: &std::path::Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_build = name == "build" || name == "cmake-build" || path.join("CMakeCache.txt").exists();
    let endings = ["~", "#", ".bak", ".orig", ".rej", ".snap.new", ".snap.orphan"];
    (is_build && path.is_dir())
        || name == "compile_commands.json"
        || endings.iter().any(|ending| name.ends_with(ending))
}
