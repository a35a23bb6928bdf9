//! `get_markdown`, `get_html`, `extract_links` and `extract`.

use serde_json::json;
use wellworn_tests::{Agent, Site, read_in_pages};

#[test]
fn markdown_has_the_main_content_with_its_structure() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        r#"<nav><a href=/>Menu</a></nav><main><h1>Tea <em>guide</em></h1>
        <p>See <a href="https://shop.test/a(1)">the <b>shop</b></a> or <code>brew()</code>.<br>2 * 3<p># no heading
        <p hidden>Never</p><ol start=3><li>Boil<ul><li>Slowly</ul><li>Pour</ol>
        <pre><code class=language-rust>fn a() {
    b("```");
}</code></pre><blockquote><p>One<p>Two</blockquote>
        <table><tr><th>Tea<th>Price<tr><td>A|B<td><a href=#p>4</a><tr><td colspan=2>None</table>
        <iframe srcdoc="<h2>Framed</h2>"></iframe><x-a><template shadowrootmode=open><p>In <slot></slot></template>shade</x-a>
        <input type=password value=hunter2></main><footer>Small print</footer>"#,
    ));
    let expected = r#"# Tea *guide*

See [the **shop**](https://shop.test/a%281%29) or `brew()`.
2 \* 3

\# no heading

3. Boil
   - Slowly
4. Pour

````rust
fn a() {
    b("```");
}
````

> One
>
> Two

| Tea | Price |
| --- | --- |
| A\|B | [4](#p) |
| None | None |

## Framed

In shade

•••"#;
    assert_eq!(agent.text("get_markdown", json!({})), expected);
    assert_eq!(agent.text("get_markdown", json!({"selector": "footer"})), "Small print");
}

#[test]
fn html_has_shadow_roots_and_no_passwords() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<form><input name=attributes><input type=password value=hunter2><p title='\"'>a &lt; b\
         <x-a><template shadowrootmode=open><i>in</i></template></x-a></p></form>",
    ));
    assert_eq!(
        agent.text("get_html", json!({"selector": "p"})),
        r#"<p title="&quot;">a &lt; b<x-a><template shadowrootmode="open"><i>in</i></template></x-a></p>"#
    );
    let whole = agent.text("get_html", json!({}));
    assert!(
        whole.starts_with(
            r#"<html><head></head><body><form><input name="attributes"><input type="password" value="•••">"#
        ),
        "{whole}"
    );
}

#[test]
fn escaping_does_not_disguise_a_secret() {
    let site = Site::start();
    let agent = Agent::with(|config| _ = config.secrets.insert("key".into(), "top*[secret]&<9>".into()));
    agent.goto(&site.page("<p>Key: <a href=/>top*[secret]&amp;&lt;9&gt;</a>"));
    for tool in ["get_markdown", "get_html", "extract_links"] {
        let text = agent.text(tool, json!({}));
        assert!(text.contains("key") && !text.contains("top"), "{tool}: {text}");
    }
}

#[test]
fn links_are_whole_in_order_and_can_be_clicked() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<a href=a>One</a><a href=a>One</a><iframe srcdoc='<a href=/hit>Two</a>'></iframe>
        <a href=/c hidden>Shut</a><a href='javascript:;'>Script</a><a href=mailto:a@shop.test>Mail</a>",
    ));
    let links = agent.ok("extract_links", json!({}));
    let expected =
        format!("e1 \"One\" {0}/a\ne2 \"Two\" {0}/hit\ne3 \"Mail\" mailto:a@shop.test", site.origin());
    assert_eq!(links["text"], expected);
    assert_eq!(agent.ok("extract_links", json!({"includeHidden": true}))["total"], 4);
    agent.ok("click", json!({"target": links["links"][1]["ref"]}));
    assert_eq!(site.hits("/hit"), 1);
}

#[test]
fn long_results_come_in_pages_that_lose_nothing() {
    let site = Site::start();
    let agent =
        Agent::at(&site.page(String::from_iter((0..80).map(|n| format!("<p><a href=/{n}>Página {n}</a>")))));
    for (tool, joint) in [("get_markdown", ""), ("get_html", ""), ("extract_links", "\n")] {
        let pages = read_in_pages(&agent, tool, 300);
        assert!(pages.len() > 2, "{tool}");
        assert_eq!(pages.join(joint), agent.text(tool, json!({"maxTokens": 100_000})));
    }
}

#[test]
fn extract_reads_attributes_and_tables() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<div class=row id=r1><h3>Tea</h3><a href=/tea>More</a></div><div class=row id=r2><h3>Rice</h3></div>
        <table><thead><tr><th rowspan=2>Item<th colspan=2>Price<tr><th>Net<th>Gross</thead>
        <tr><td rowspan=2>Tea<td>1<td>2<tr><td>3<td>4</table>",
    ));
    let fields = json!({"id": "@id", "title": "h3", "link": "a@href"});
    assert_eq!(
        agent.ok("extract", json!({"container": ".row", "fields": fields}))["rows"],
        json!([{"id": "r1", "title": "Tea", "link": site.url("/tea")}, {"id": "r2", "title": "Rice", "link": null}])
    );
    assert_eq!(
        agent.ok("extract", json!({"container": "table"}))["rows"],
        json!([{"Item": "Tea", "Price Net": "1", "Price Gross": "2"}, {"Item": "Tea", "Price Net": "3", "Price Gross": "4"}])
    );
}
