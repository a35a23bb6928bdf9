//! `wellworn macros`.

use std::fs;

use wellworn_tests::Site;

use crate::shell::Shell;

#[test]
fn a_macro_is_added_approved_run_and_removed() {
    let (site, shell) = (Site::start(), Shell::new());
    let url = site.page(
        "<form method=post action=/submit><label>Item <input name=item></label><button>Buy</button></form>",
    );
    shell.write(
        "buy.js",
        "\u{feff}// Buys some.\r\nasync (page, { item, count }) => {\r\n  await page.getByLabel('Item').fill(`${count + 1} ${item}`);\r\n  await page.click('button');\r\n};\r\n",
    );
    let about = ["--description", "Buy <some>\n# now", "--origin", &url, "--mutating"];
    let params = ["--param", "item:string", "--param", "count:integer=1"];
    shell.json(&[&["macros", "add", "buy", "buy.js"], &about[..], &params[..]].concat());
    let index = || fs::read_to_string(shell.home.join("MACROS.md")).unwrap();
    assert!(
        index().contains(
            "waiting for approval. Buy \\<some\\> # now\n\n- count?: integer = 1\n- item: string\n"
        )
    );

    let run = ["macros", "run", "buy", "--url", &url, "--arg", "item=pears", "--arg", "count=4"];
    assert_eq!(shell.run(&run).status, 1);
    assert_eq!(shell.run(&["macros", "approve", "buy"]).status, 1);
    assert_eq!(shell.answer(&["macros", "approve", "buy"], "n").status, 1);
    let asked = shell.answer(&["macros", "approve", "buy"], "y");
    assert!(asked.status == 0 && asked.err.contains("page.click('button')"), "{asked:?}");
    shell.json(&run);
    let bought = site.requests().into_iter().filter_map(|request| request.param("item"));
    assert_eq!(Vec::from_iter(bought), ["5 pears"]);
    assert!(
        shell.run(&["macros", "list"]).out.starts_with("buy(count?: integer = 1, item: string), mutating")
    );

    shell.json(&["macros", "remove", "buy"]);
    assert!(!index().contains("## buy") && index().contains("## paginated-extract"));
    assert_eq!(shell.run(&["macros", "show", "buy"]).status, 2);
    assert_eq!(shell.run(&["macros", "remove", "paginated-extract"]).status, 2);
}
