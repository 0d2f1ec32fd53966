//! The wrong kernel never runs.

use lanework_checks::application::{Application, BYTEMUCK};
use lanework_checks::program::GPUS;

use crate::{as_library, place_of, program};

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn closures_of_one_function_and_one_closure_at_several_types_are_told_apart() {
    let doubled = "
        fn doubled<T>(stream: &Stream, items: &[T]) -> Result<T>
        where
            T: lanework::Number + std::ops::Add<Output = T> + Send + Sync,
        {
            stream.reduce(stream.upload(items)?.map(|x| x + x), Sum)?.get()
        }";
    let body = "
        let sum = |total: Result<lanework::Scalar<u32>>| total?.get();
        let (a, b) = (stream.reduce(items.map(|x| x * 2), Sum), stream.reduce(items.map(|x| x * 3), Sum));
        Ok((sum(a)?, sum(b)?, doubled(stream, &[1u32, 2])?, doubled(stream, &[0.5f32, 2.0])?))";
    Application::custom(&program(doubled, body)).build(&[]).prints(GPUS, "(20, 30, 6, 5.0)");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn closures_that_share_a_launch_are_refused_until_it_tracks_its_caller() {
    let helpers = "
        fn total(stream: &Stream, source: impl Source<Item = u32>) -> Result<u32> {
            stream.reduce(source, Sum)?.get()
        }
        macro_rules! total {
            ($stream:expr, $source:expr) => { $stream.reduce($source, Sum)?.get() };
        }
        macro_rules! both {
            ($stream:expr, $a:expr, $b:expr) => { (total!($stream, $a)?, total!($stream, $b)?) };
        }";
    let through_helper =
        "(total(stream, items.map(|x| x * 2))?, total(stream, items.map(|x| x * 3))?)";
    let through_one_macro = "both!(stream, items.map(|x| x * 2), items.map(|x| x * 3))";
    let through_two_macros = through_helper.replace("total(", "total!(");
    let source = program(helpers, &format!("Ok({through_helper})"));

    let mut application = Application::custom(&source);
    let remedy = ["custom::work", "#[track_caller]", "macro"];
    let launch = place_of("stream.reduce(source", &source);
    application.cargo(&["build"]).failed_saying(&remedy).failed_saying(&[&launch]);

    application = application.edit("src/main.rs", "fn total", "#[track_caller] fn total");
    application.build(&[]).prints(GPUS, "(20, 30)");

    application = application.edit("src/main.rs", through_helper, through_one_macro);
    application.cargo(&["build"]).failed_saying(&remedy);

    application = application.edit("src/main.rs", through_one_macro, &through_two_macros);
    application.build(&[]).prints(GPUS, "(20, 30)");
}

/// The feature `swapped` changes where the fields lie and `wide` the size, but neither their names.
/// `doubled` changes only what the code does.
const SHAPES: &str = r#"
    #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Size {
        #[cfg(feature = "wide")]
        pub depth: u32,
        #[cfg(feature = "swapped")]
        pub height: u32,
        pub width: u32,
        #[cfg(not(feature = "swapped"))]
        pub height: u32,
    }

    impl Size {
        pub fn new(width: u32, height: u32) -> Self {
            let mut size = Self::default();
            (size.width, size.height) = (width, height);
            size
        }

        pub fn measure(self) -> u32 {
            (100 * self.width + self.height) << cfg!(feature = "doubled") as u32
        }
    }"#;
const FEATURES: &str = "wide = []\nswapped = []\ndoubled = []";
const MEASURE: &str = "
    let sizes = stream.upload(&[shapes::Size::new(1, 2), shapes::Size::new(3, 4)])?;
    stream.reduce(sizes.map(|size| size.measure()), Sum)?.get()";

fn with_shapes() -> Application {
    Application::custom(&program("", MEASURE))
        .dependency(r#"shapes = { path = "shapes" }"#)
        .member("shapes", &format!("[dependencies]\n{BYTEMUCK}\n[features]\n{FEATURES}"))
        .file("shapes/src/lib.rs", SHAPES)
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn an_edit_to_a_closure_or_a_path_dependency_reaches_the_kernel() {
    let mut application = with_shapes();
    application.build(&[]).prints(GPUS, "406");
    application = application.edit("src/main.rs", "size.measure()", "size.measure() + 1");
    application.build(&[]).prints(GPUS, "408");
    application = application.edit("shapes/src/lib.rs", "100 *", "200 *");
    application.build(&[]).prints(GPUS, "808");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_feature_of_the_crate_itself_changes_the_layout_in_the_kernel() {
    let application = Application::custom(&program(&format!("mod shapes {{{SHAPES}}}"), MEASURE))
        .manifest("features", FEATURES);
    application.build(&[]).prints(GPUS, "406");
    application.build(&["--features", "wide,swapped"]).prints(GPUS, "406");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_feature_of_a_dependency_follows_the_command_there_and_back() {
    let mut application = with_shapes()
        .file(".cargo/config.toml", "alias.wide = 'build --features shapes/wide,shapes/doubled'");
    let doubled = ["--features", "shapes/doubled"];
    for (command, expected) in [(&[][..], "406"), (&doubled, "812"), (&[], "406")] {
        application.build(command).prints(GPUS, expected);
        assert_eq!(application.build(command).compiled, [""; 0]);
    }
    // Now each command has to compile the crate again.
    application = application.edit("src/main.rs", "size.measure()", "size.measure() + 1");
    application.build(&doubled).prints(GPUS, "814");
    let program = application.build(&[]);
    program.prints(GPUS, "408");
    application.cargo(&["wide"]).succeeded();
    program.prints(GPUS, "814");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_feature_of_a_development_dependency_reaches_only_builds_with_tests() {
    let application = with_shapes()
        .manifest("dev-dependencies", r#"shapes = { path = "shapes", features = ["doubled"] }"#);
    application.build(&["--all-targets"]).prints(GPUS, "812");
    application.build(&[]).prints(GPUS, "406");
}

#[test]
#[ignore = "builds a crate, and needs the simulators"]
fn a_feature_that_only_another_member_turns_on_follows_the_command() {
    let other = r#"[dependencies]
        shapes = { path = "../shapes", features = ["swapped"] }"#;
    // In a library, since cargo may find that fresh from an earlier command.
    let library = as_library(&program("", MEASURE));
    let application = with_shapes()
        .file("src/lib.rs", library)
        .file("src/main.rs", "fn main() -> lanework::Result<()> { custom::main() }")
        .member("other", other)
        .file("other/src/lib.rs", "");
    for command in [&[][..], &["--workspace"], &[], &["-p", "custom", "-p", "other"]] {
        application.build(command).prints(GPUS, "406");
        assert_eq!(application.build(command).compiled, [""; 0]);
    }
}
