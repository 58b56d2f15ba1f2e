fn main() -> std::process::ExitCode {
    hookbelt::commands::main()
}
