//! `--rows` with an `.xlsx` file.

use std::io::{Cursor, Write};

use wellworn_tests::{Agent, shop};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::shell::Shell;

fn text(words: &str) -> String {
    format!("<c t=\"inlineStr\"><is><t>{words}</t></is></c>")
}

/// Styles 1 to 3 are a date, five digits and a percentage.
fn number(value: &str, style: u8) -> String {
    format!("<c s=\"{style}\"><v>{value}</v></c>")
}

/// Each sheet is the cells of each of its rows.
fn workbook(sheets: &[&[String]]) -> Vec<u8> {
    let each = |line: &dyn Fn(usize) -> String| String::from_iter((1..=sheets.len()).map(line));
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let listed = each(&|n| format!("<sheet name=\"Sheet {n}\" sheetId=\"{n}\" r:id=\"r{n}\"/>"));
    let related = each(&|n| {
        format!("<Relationship Id=\"r{n}\" Type=\"{kind}/worksheet\" Target=\"worksheets/{n}.xml\"/>")
    });
    let styles = String::from_iter([0, 14, 164, 9].map(|format| format!("<xf numFmtId=\"{format}\"/>")));
    let mut parts = vec![
        (
            "_rels/.rels".to_owned(),
            format!(
                "<Relationships><Relationship Id=\"r\" Type=\"{kind}/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>"
            ),
        ),
        (
            "xl/workbook.xml".to_owned(),
            format!("<workbook xmlns:r=\"{kind}\"><sheets>{listed}</sheets></workbook>"),
        ),
        ("xl/_rels/workbook.xml.rels".to_owned(), format!("<Relationships>{related}</Relationships>")),
        (
            "xl/styles.xml".to_owned(),
            format!(
                "<styleSheet><numFmts><numFmt numFmtId=\"164\" formatCode=\"00000\"/></numFmts><cellXfs>{styles}</cellXfs></styleSheet>"
            ),
        ),
    ];
    for (n, rows) in sheets.iter().enumerate() {
        let rows = String::from_iter(rows.iter().map(|cells| format!("<row>{cells}</row>")));
        parts.push((
            format!("xl/worksheets/{}.xml", n + 1),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_what_its_cells_show_or_names_the_cell_in_doubt() {
    let (site, agent) = (shop::open(|_| {}), Agent::start());
    shop::learn(&agent, &site);
    let shell = Shell::at(agent.home());
    let run = |file: Vec<u8>| {
        shell.write("rows.xlsx", file);
        shell.run(&[
            "flows",
            "run",
            "order",
            "--rows",
            "rows.xlsx",
            "--results",
            "out.csv",
            "--html",
            "out.html",
        ])
    };
    let header = text("Item") + &text("Share");
    for (file, cause) in [
        (
            workbook(&[&[header.clone(), text("mop"), number("0.15", 3)]]),
            "line 3: its \"Item\" is a percentage",
        ),
        (
            workbook(&[&[header.clone(), "<c><f>1+1</f></c>".to_owned()]]),
            "line 2: its \"Item\" is a formula with no saved result",
        ),
        (workbook(&[&[header.clone(), "<c t=\"e\"><v>#N/A</v></c>".to_owned()]]), "a formula's error"),
        (workbook(&[&[header.clone(), text("mop")][..]; 2]), "\"Sheet 1\" and \"Sheet 2\" both have"),
        (workbook(&[&[text("Part"), text("mop")]]), "no sheet has a header"),
        (b"item\nmop".to_vec(), "cannot be read as a workbook"),
    ] {
        let ran = run(file);
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
    assert_eq!(shop::orders(&site, "mop"), 0);

    let rows = [
        text("Orders, May"),
        String::new(),
        header,
        number("7", 2) + &number("0.15", 3),
        number("46053", 1),
        text(" mop "),
    ];
    let ran = run(workbook(&[&[text("Read me")], &rows]));
    assert_eq!(["00007", "2026-01-31", "mop"].map(|item| shop::orders(&site, item)), [1, 1, 1], "{ran:?}");
    let [results, page] =
        ["out.csv", "out.html"].map(|name| std::fs::read_to_string(shell.folder.path().join(name)).unwrap());
    assert!(
        results.contains("\"input.Item\",\"input.Share\"") && results.contains("\"00007\",\"0.15\""),
        "{results}"
    );
    assert!(page.contains("3 rows: 3 done") && page.contains("<td>00007"));
}
