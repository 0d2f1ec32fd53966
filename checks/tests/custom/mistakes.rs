//! What cannot work is an error that says where, and what to do.

use lanework_checks::application::Application;
use lanework_checks::program::GPUS;
use lanework_checks::tool::run;

use crate::{MACRO, SQUARES, place_of, program};

/// Builds a sum over `closure`, which may use what `before` declares.
#[track_caller]
fn refused(before: &str, closure: &str, cause_and_remedy: &[&str]) {
    let source = program("", &format!("{before}\nstream.reduce(items.map({closure}), Sum)?.get()"));
    refused_at("stream.reduce", &source, cause_and_remedy);
}

#[track_caller]
fn refused_at(launch: &str, source: &str, cause_and_remedy: &[&str]) {
    Application::custom(source)
        .cargo(&["build"])
        .failed_saying(&["custom::work", &place_of(launch, source)])
        .failed_saying(cause_and_remedy);
}

macro_rules! refusals {
    ($($name:ident: $before:expr, $closure:expr => $phrases:expr;)*) => {$(
        #[test]
        #[ignore = "builds a crate"]
        fn $name() {
            refused($before, $closure, &$phrases);
        }
    )*};
}

refusals! {
    a_forgotten_move: "let gain = items.len() as u32;", "|x| x * gain"
        => ["borrows `gain`", "write `move`"];
    a_function_pointer: "let turn: fn(u32) -> u32 = u32::swap_bytes;", "move |x| turn(x)"
        => ["`turn` is a function pointer", "pass the function"];
    a_static_reference: "let table: &'static [u32] = &[5; 9];", "move |x| table[x as usize]"
        => ["`table` holds a host address", "view()"];
    a_trait_object: "let turn: &(dyn Fn(u32) -> u32 + Sync) = &|x| x + 1;", "move |x| turn(x)"
        => ["`turn` is a trait object", "generic"];
    a_mutable_static: "static mut GAIN: u32 = 2;", "|x| x * unsafe { GAIN }"
        => ["static `custom::work::GAIN`", "capture the value"];
    an_atomic_static: "use std::sync::atomic::*; static GAIN: AtomicU32 = AtomicU32::new(2);",
        "|x| x * GAIN.load(Ordering::Relaxed)"
        => ["static `custom::work::GAIN`", "capture the value"];
    allocation: "", "|x| (0..x).collect::<Vec<_>>().iter().sum::<u32>()"
        => ["allocates", "use arrays"];
    printing: "", r#"|x| { println!("{x}"); x }"#
        => ["prints", "remove the printing"];
    recursion: "fn fib(n: u32) -> u32 { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }", "|x| fib(x)"
        => ["`custom::work::fib` is recursive", "write it as a loop"];
    a_system_call: "", "|x| x + std::process::id()"
        => ["only the host has", "before the launch"];
    reading_the_clock: "", "|x| x + std::time::Instant::now().elapsed().subsec_nanos()"
        => ["only the host has", "before the launch"];
}

#[test]
#[ignore = "builds a crate"]
fn too_much_shared_memory() {
    let body = "
        let storage = |arena: &mut lanework::kernel::Arena| arena.array::<u32>(100_000);
        let kernel = lanework::kernel::from_fn::<64, _>(storage, |_, shared| shared.set(0, 1));
        unsafe { stream.launch(items.len(), kernel) }";
    refused_at("stream.launch", &program("", body), &["400000 bytes of shared memory", "fewer"]);
}

#[test]
#[ignore = "builds a crate"]
fn the_macro_without_a_build_script() {
    Application::new("custom", &program("", SQUARES)).cargo(&["build"]).failed_saying(&[
        "src/main.rs",
        "build.rs",
        "lanework_build::compile()",
    ]);
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn no_macro_with_or_without_a_build_script() {
    let source = program("", SQUARES).replace(MACRO, "");
    for application in [Application::custom, |main: &str| Application::new("custom", main)] {
        let application = application(&source);
        let program = application.build(&[]);
        // An emulator that stands in for a GPU must refuse it too.
        for mut command in GPUS.iter().map(|gpu| program.on(gpu)).chain([program.command()]) {
            run(&mut command)
                .failed_saying(&["custom::work", &place_of("stream.reduce", &source)])
                .failed_saying(&["lanework_build::compile()", "include_kernels!()"]);
        }
    }
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn rustc_reports_its_own_errors_first_and_once_and_the_build_recovers() {
    for (wrong, message) in
        [("x * 0.5", "error[E0277]: cannot multiply"), ("x * ", "error: expected expression")]
    {
        let application = Application::custom(&program("", &SQUARES.replace("x * x", wrong)));
        let outcome = application.cargo(&["build"]).failed_saying(&[message]);
        let errors: Vec<_> =
            outcome.stderr.lines().filter(|line| line.starts_with("error")).collect();
        assert!(errors[0].starts_with(message), "{outcome}");
        assert!(errors[1].starts_with("error: could not compile"), "{outcome}");
        assert_eq!(outcome.stderr.matches(message).count(), 1, "{outcome}");

        application.edit("src/main.rs", wrong, "x * x").build(&[]).prints(GPUS, "30");
    }
}
