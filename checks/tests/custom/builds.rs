//! The ways in which cargo can be asked to build a package.

use std::path::PathBuf;
use std::process::Command;

use lanework_checks::application::{Application, BUILD_SCRIPT, checkout, lanework, lanework_build};
use lanework_checks::program::GPUS;
use lanework_checks::tool::run;

use crate::{MACRO, SQUARES, as_library, program};

const BY_PROFILE: &str = "
    #[cfg(debug_assertions)]
    const GAIN: u32 = 2;
    #[cfg(not(debug_assertions))]
    const GAIN: u32 = 3;
    stream.reduce(items.map(|x| x * GAIN), Sum)?.get()";

/// A library whose `main` prints 30.
fn library() -> String {
    as_library(&program("", SQUARES))
}

fn importer_of(library: &str) -> String {
    format!("fn main() -> impl std::process::Termination {{ {library}::main() }}")
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_debug_build_has_debug_assertions_and_is_not_repeated() {
    let application = Application::custom(&program("", BY_PROFILE));
    application.build(&[]).prints(GPUS, "20");
    assert_eq!(application.build(&[]).compiled, [""; 0]);
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_build_script_may_do_other_things_and_skip_the_call_in_the_second_build() {
    // The second build has the dev profile, so a script that asks for the profile does the same.
    let script = r#"fn main() {
        if std::env::var_os("LANEWORK_INNER_BUILD").is_none() {
            lanework_build::compile();
        }
        assert!(std::env::var_os("LANEWORK_RERUN").is_none(), "the rest of the script ran again");
    }"#;
    Application::custom(&program("", SQUARES))
        .file("build.rs", script)
        .build(&[])
        .prints(GPUS, "30");
}

/// These go together because each would have every dependency compiled again.
#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_release_build_of_a_workspace_member_with_the_callers_flags() {
    let tables =
        format!("[dependencies]\n{}\n[build-dependencies]\n{}", lanework(), lanework_build());
    let workspace = Application::new("root", "fn main() {}")
        .member("member", &tables)
        .file("member/build.rs", BUILD_SCRIPT)
        .file("member/src/main.rs", program("", BY_PROFILE))
        .env("RUSTFLAGS", "-C target-cpu=native -D warnings");
    let build = || workspace.build_program("member", &["--release", "--package", "member"]);
    build().prints(GPUS, "30");
    assert_eq!(build().compiled, [""; 0]);
}

#[test]
#[ignore = "builds a crate"]
fn check_and_clippy_pass_good_code_and_find_a_forgotten_move() {
    let body =
        "let gain = items.len() as u32; stream.reduce(items.map(move |x| x * gain), Sum)?.get()";
    for command in [&["check"][..], &["clippy", "--", "--deny", "warnings"]] {
        let application = Application::custom(&program("", body));
        application.cargo(command).succeeded();
        application
            .edit("src/main.rs", "move ", "")
            .cargo(command)
            .failed_saying(&["write `move`"]);
    }
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_library_with_a_build_script_serves_an_application_without() {
    Application::custom("fn main() {}")
        .file("src/lib.rs", library())
        .member("importer", "[dependencies]\ncustom = { path = \"..\" }")
        .file("importer/src/main.rs", importer_of("custom"))
        .build_program("importer", &["--package", "importer"])
        .prints(GPUS, "30");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn an_application_with_a_build_script_serves_a_library_without() {
    Application::custom(&format!("{MACRO}\n{}", importer_of("squares")))
        .dependency(r#"squares = { path = "squares" }"#)
        .member("squares", &format!("[dependencies]\n{}", lanework()))
        .file("squares/src/lib.rs", library().replace(MACRO, ""))
        .build(&[])
        .prints(GPUS, "30");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn tests_and_examples_get_their_own_kernels() {
    let test = |power: u32, sum: u32| {
        let check = format!(
            "const POWER: u32 = if cfg!(test) {{ {power} }} else {{ 1 }};
            #[test]
            fn powers() -> lanework::Result<()> {{
                let stream = Device::open()?.stream()?;
                assert_eq!(format!(\"{{:?}}\", work(&stream, &stream.upload(&[1, 2, 3, 4])?)?), \"{sum}\");
                Ok(())
            }}"
        );
        program(&check, "stream.reduce(items.map(|x| x.pow(POWER)), Sum)?.get()")
    };
    let application = Application::custom(&test(3, 100))
        .file("tests/outer.rs", test(4, 354))
        // It has the binary's name, and so have its tests.
        .file("src/lib.rs", as_library(&test(2, 30)))
        .file("examples/squares.rs", program("", SQUARES));
    application.build(&[]).prints(GPUS, "10");
    application.build_program("examples/squares", &["--example", "squares"]).prints(GPUS, "30");
    let simulator = checkout().join("../shared/ptxsim/run");
    let runner = format!("target.'cfg(all())'.runner = [{simulator:?}]");
    let tests = application.env("LANEWORK_DEVICE", "cuda").cargo(&["test", "--config", &runner]);
    assert_eq!(tests.stdout.matches("test powers ... ok").count(), 3, "{tests}");
}

/// Makes a repository of this checkout's packages and the library `squares`. It is always in one place,
/// because cargo keeps a clone and a build for each.
fn repository() -> PathBuf {
    let folder = checkout().join("target/repository");
    run(Command::new("rm").arg("-rf").arg(&folder)).succeeded();
    std::fs::create_dir_all(folder.join("squares/src")).unwrap();
    let parts = ["README.md", "build.rs", "src", "kernels", "compiler", "macros"];
    run(Command::new("cp").arg("-r").args(parts).arg(&folder).current_dir(checkout())).succeeded();

    let workspace = std::fs::read_to_string(checkout().join("Cargo.toml")).unwrap();
    let workspace = workspace.lines().filter(|line| !line.contains("members = "));
    let workspace = workspace.collect::<Vec<_>>().join("\n");
    let squares = r#"
        package = { name = "squares", edition = "2024" }
        dependencies.lanework.workspace = true
        build-dependencies.lanework-build.workspace = true"#;
    for (path, text) in [
        ("Cargo.toml", &*workspace.replace("[workspace]", "[workspace]\nmembers = ['squares']")),
        ("squares/Cargo.toml", squares),
        ("squares/build.rs", BUILD_SCRIPT),
        ("squares/src/lib.rs", &library()),
    ] {
        std::fs::write(folder.join(path), text).unwrap();
    }
    for step in
        ["init", "add .", "-c user.name=Test -c user.email=test@example.org commit -m Start"]
    {
        run(Command::new("git").args(step.split(' ')).current_dir(&folder)).succeeded();
    }
    folder
}

#[test]
#[ignore = "builds a crate twice, and needs the simulators"]
fn a_git_dependency_works_and_also_vendored_read_only_and_offline() {
    let application = Application::new("importer", &importer_of("squares"))
        .dependency(&format!("squares.git = 'file://{}'", repository().display()))
        .edit("Cargo.toml", &lanework(), "");
    application.build(&[]).prints(GPUS, "30");
    assert_eq!(application.build(&[]).compiled, [""; 0]);

    let sources = application.cargo(&["vendor", "--respect-source-config"]).succeeded().stdout;
    let empty_home = application.folder().join("cargo home");
    let application = application
        .file(".cargo/config.toml", sources)
        .env("CARGO_HOME", empty_home)
        .own_target_folder();
    let vendor = application.folder().join("vendor");
    // The superuser writes whatever the permissions say, so what is there is compared too.
    let listing = || run(Command::new("find").arg(&vendor).args(["-printf", "%p %T@\n"])).stdout;
    let set_mode = |mode| run(Command::new("chmod").args(["-R", mode]).arg(&vendor)).succeeded();
    set_mode("a-w");
    let before = listing();
    application.build(&["--frozen"]).prints(GPUS, "30");
    assert_eq!(application.build(&["--frozen"]).compiled, [""; 0]);
    assert!(listing() == before, "the build wrote among the vendored sources");
    set_mode("u+w");
}
