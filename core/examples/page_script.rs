//! Prints the page script's interface, for `scripts/generate`.

fn main() {
    println!("{}", wellworn::internals::page_script_interface());
}
