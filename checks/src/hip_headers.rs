//! Has a C++ compiler compare Rust's declarations of HIP with HIP's own headers.

use std::process::Command;

use crate::tool::{Outcome, folder_from, input_file, run};

/// A function's name, parameter types and result type, as Rust spells them.
pub type Function<'a> = (&'a str, &'a [&'a str], &'a str);

const PRELUDE: &str = "
#define __HIP_PLATFORM_AMD__
// Leaves out the C++ overloads, so that each name has one type.
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <hip/hip_runtime_api.h>
static_assert(HIP_VERSION_MAJOR >= 6, \"these headers are older than ROCm 6\");

using c_char = char;
using c_int = int;
using c_uint = unsigned;
using c_ulonglong = unsigned long long;
using c_void = void;
using f32 = float;
using usize = std::size_t;

// Releases differ in which pointees are const, which changes nothing for a caller.
template <class T> struct Plain { using type = T; };
template <class T> struct Plain<const T*> { using type = T*; };
template <class R, class... P> struct Plain<R(P...)> {
    using type = typename Plain<R>::type(typename Plain<P>::type...);
};
template <class A, class B>
constexpr bool alike = std::is_same_v<typename Plain<A>::type, typename Plain<B>::type>;

// Some constants are integers cast to pointers, which no constant expression may hold. The
// compiler still folds them, and the choice below is constant only if the condition is true.
extern int unknown;
#define HOLDS(condition) __builtin_constant_p((condition) ? 0 : unknown)
";

/// Compiles an assertion for each function and value, against the headers in `HIP_INCLUDE_DIR`.
/// One that fails says `NAME differs`.
pub fn compare(functions: &[Function], values: &[(&str, u64)]) -> Outcome {
    let signatures = functions.iter().map(|&(name, parameters, result)| {
        let parameters: Vec<_> = parameters.iter().map(|parameter| cpp_type(parameter)).collect();
        (name, format!("alike<decltype({name}), {}({})>", cpp_type(result), parameters.join(", ")))
    });
    let values = values.iter().map(|&(expression, value)| {
        (expression, format!("HOLDS((std::uint64_t)({expression}) == {value}u)"))
    });
    let mut source = String::from(PRELUDE);
    for (name, condition) in signatures.chain(values) {
        source += &format!("static_assert({condition}, \"{name} differs\");\n");
    }
    let file = input_file(source);
    run(Command::new("c++")
        .args(["-std=c++17", "-fsyntax-only", "-xc++", "-isystem"])
        .args([&folder_from("HIP_INCLUDE_DIR"), file.path()]))
}

fn cpp_type(rust: &str) -> String {
    let words: Vec<_> = rust.split(|c: char| c == '*' || c.is_whitespace()).collect();
    let spell = |&word: &&str| match word {
        "mut" => "*".to_owned(),
        "const" => " const*".to_owned(),
        name => name.to_owned(),
    };
    words.iter().rev().map(spell).collect()
}

#[test]
fn pointers_are_spelled_from_the_inside_out() {
    assert_eq!(cpp_type("*mut *const c_char"), "c_char const**");
    assert_eq!(cpp_type("* mut\nc_void"), "c_void*");
}
