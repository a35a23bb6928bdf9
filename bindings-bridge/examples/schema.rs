//! Prints what `scripts/generate` makes each language's types from.

fn main() {
    println!("{}", wellworn::Session::schema());
}
