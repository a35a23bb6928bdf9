//! The Playwright code that models write.

use serde_json::json;
use wellworn::Code;
use wellworn_tests::{Agent, Site};

use super::{CLOSE_OLD, desk, failure, posted, value};

#[test]
fn a_loop_acts_on_the_rows_that_it_picks_and_each_call_is_journalled() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    let call = json!({"code": CLOSE_OLD, "args": {"days": 30}, "idempotencyKey": "monday"});
    let report = agent.ok("run_code", call.clone());
    assert_eq!((&report["outcome"], &report["value"]), (&json!("completed"), &json!(["1", "3"])));
    assert!(wellworn::model_text(&report).ends_with("value: [\"1\",\"3\"]"), "{report}");
    let stored = agent.show_run(report["runId"].as_str().unwrap()).unwrap();
    let writes = stored["steps"].as_array().unwrap().iter().filter(|step| step["effect"] == "write");
    assert_eq!(Vec::from_iter(writes.map(|step| &step["tool"])), ["click", "click"]);

    assert_eq!(agent.ok("run_code", call)["value"], report["value"]);
    let other = json!({"code": CLOSE_OLD, "args": {"days": 1}, "idempotencyKey": "monday"});
    agent.fails("run_code", other, Code::BadInput);
    assert_eq!(posted(&site, "/close", "id"), ["1", "3"]);
}

#[test]
fn locators_find_and_read_as_in_playwright() {
    let site = Site::start();
    let agent = Agent::at(&site.page(
        "<title>Fruit</title><h1>Shop</h1><h2>Stock</h2>
         <ul><li><a href=/a>Apple</a> <b>2</b></li><li><a href=/b>Banana</a></li><li><a href=/c>Cherry</a> <b>7</b></li></ul>
         <p>Total: <span>9 items</span></p><button hidden>Ghost</button><button disabled>Buy now</button>
         <label>E-mail <input value=a@b.test placeholder='Your address'></label><img alt='Red apple' src='data:,'>
         <label><input type=checkbox checked> Ripe</label><i data-testid=tag title='A hint'>new</i>
         <iframe id=f srcdoc='<em>framed</em>'></iframe>",
    ));
    for (code, expected) in [
        ("page.title()", json!("Fruit")),
        ("page.url().endsWith('.html')", json!(true)),
        ("page.locator('li').count()", json!(3)),
        ("page.locator('li a').allTextContents()", json!(["Apple", "Banana", "Cherry"])),
        ("page.getByRole('listitem').nth(1).innerText()", json!("Banana")),
        ("page.getByRole('link').last().getAttribute('href')", json!("/c")),
        ("page.getByRole('link').nth(-2).textContent()", json!("Banana")),
        ("page.getByRole('link', {name: /^ch/i}).innerText()", json!("Cherry")),
        ("page.getByRole('heading', {level: 2}).innerText()", json!("Stock")),
        ("page.getByRole('button', {name: 'Ghost'}).count()", json!(0)),
        ("page.getByRole('button', {name: 'Buy', exact: true}).count()", json!(0)),
        ("page.getByRole('button', {name: 'Buy'}).isDisabled()", json!(true)),
        ("page.getByText('Ghost').isVisible()", json!(false)),
        ("page.getByText(/\\d+ items/).innerText()", json!("9 items")),
        ("page.getByLabel(/mail/).inputValue()", json!("a@b.test")),
        ("page.getByPlaceholder('Your address').isEditable()", json!(true)),
        ("page.getByLabel('Ripe').isChecked()", json!(true)),
        ("page.getByAltText('red').count()", json!(1)),
        ("page.getByTitle(/hint/).or(page.getByTestId('tag')).innerHTML()", json!("new")),
        ("page.locator('li').filter({hasText: 'err'}).locator('b').innerText()", json!("7")),
        ("page.locator('li', {hasNot: page.locator('b')}).innerText()", json!("Banana")),
        (
            "page.locator('li').filter({has: page.getByText('2')}).getByRole('link').innerText()",
            json!("Apple"),
        ),
        ("page.locator('li:has-text(\"Cherry\") > b').innerText()", json!("7")),
        ("page.locator('a:text-is(\"Apple\"), h1').count()", json!(2)),
        ("page.locator('li').first().locator('a:visible, b').allInnerTexts()", json!(["Apple", "2"])),
        ("page.locator('ul >> text=Apple').locator('..').innerText()", json!("Apple 2")),
        ("page.locator('//li[3]/a').innerText()", json!("Cherry")),
        ("page.frameLocator('#f').locator('em').innerText()", json!("framed")),
        ("page.textContent('li a')", json!("Apple")),
        ("page.$('table')", json!(null)),
        ("(await (await page.$$('li'))[2].$('b')).innerText()", json!("7")),
        ("page.$$eval('li b', (all, n) => all.map(b => b.textContent * n), 2)", json!([4, 14])),
        ("page.getByText('Banana').evaluate(a => a.pathname)", json!("/b")),
        ("page.evaluate(n => `$${n + document.links.length}`, 1)", json!("$4")),
        ("page.extract('li', {n: 'b'})", json!([{"n": "2"}, {"n": null}, {"n": "7"}])),
    ] {
        assert_eq!(value(&agent, code), expected, "{code}");
    }
}

#[test]
fn a_form_is_filled_and_waits_can_start_before_what_ends_them() {
    let site = Site::start();
    let url = site.page(
        "<form action=/submit method=post onsubmit=\"return confirm('Sure?')\"><label>Name <input name=name></label>
         <label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
         <label>Hue <select name=hue><option>red<option>blue</select></label>
         <label><input type=checkbox name=gift> Gift</label></form>",
    );
    let agent = Agent::start();
    let code = "export default async function ({ page }, { url }) {
        await page.goto(url, { waitUntil: 'domcontentloaded' });
        await Promise.race([page.waitForSelector('.never'), page.getByLabel('Name').waitFor()]);
        await page.selectOption('[name=size]', { label: 'Large' });
        await page.getByLabel('Hue').selectOption({ index: 1 });
        await page.getByLabel('Gift').check();
        await page.getByLabel('Name').fill('Ash');
        await page.keyboard.type(' Tree');
        await new Promise((resolve) => setTimeout(resolve, 1));
        page.once('dialog', (dialog) => { console.log('asked', dialog.message()); return dialog.accept(); });
        await Promise.all([page.waitForURL('**/submit'), page.keyboard.press('Enter')]);
    }";
    let report = agent.ok("run_code", json!({"code": code, "args": {"url": url}}));
    assert_eq!(report["logs"][0], "asked Sure?", "{report}");
    assert!(report["failure"].is_null(), "{report}");
    let sent = site.requests().into_iter().filter(|it| it.path == "/submit").map(|it| it.text());
    assert_eq!(Vec::from_iter(sent), ["name=Ash+Tree&size=l&hue=blue&gift=on"]);
}

#[test]
fn a_failure_gives_the_work_done_the_call_its_line_and_the_url() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    let code = "async (page) => {
        await page.getByRole('button', {name: 'Close'}).first().click();
        page.keep({closed: 1});
        await page.getByRole('button', {name: 'Archive'}).click({timeout: 1500});
    }";
    let report = agent.ok("run_code", json!({"code": code}));
    let stored = agent.show_run(report["runId"].as_str().unwrap()).unwrap();
    assert_eq!((&report["value"], &stored["failure"]), (&json!({"closed": 1}), &report["failure"]));
    let failed = super::halted(report, "NOT_FOUND", "line 4");
    assert_eq!(failed["call"], "page.getByRole(\"button\", {name: \"Archive\"}).click({timeout: 1500})");
    assert_eq!(
        [&failed["line"], &failed["stepsCompleted"], &failed["url"], &failed["recovery"]],
        [&json!(4), &json!(1), &json!(site.url("/")), &json!("verify_first")]
    );

    let thrown = failure(
        &agent,
        "const a = 1;\nthrow new Error('no\\ncompleted 9 steps')",
        "SCRIPT_ERROR",
        "no\\ncompleted",
    );
    assert_eq!(thrown["line"], 2);
    let caught = "try { await page.click('#banner', {timeout: 1500}) } catch (error) { return error.name }";
    let report = agent.ok("run_code", json!({"code": caught}));
    assert_eq!(
        (&report["outcome"], &report["value"]),
        (&json!("completed_with_warnings"), &json!("TimeoutError"))
    );
}

#[test]
fn what_is_lacking_or_unclear_is_named_and_nothing_is_clicked() {
    let site = desk();
    let agent = Agent::at(&site.url("/"));
    for (code, error_code, words) in [
        ("await page.route('**', () => {})", "BAD_INPUT", "route is not offered here"),
        ("await page.getByText('Save').click({trial: true})", "BAD_INPUT", "\"trial\" is not offered"),
        (
            "await page.getByRole('button', {name: args.typo}).first().click()",
            "BAD_INPUT",
            "name is undefined",
        ),
        (
            "await page.locator('tr', {hasText: args.typo}).first().click()",
            "BAD_INPUT",
            "hasText is undefined",
        ),
        ("await page.getByLabel('Note').fill(args.typo)", "BAD_INPUT", "fill takes text"),
        ("await page.locator('xpath=//[').count()", "BAD_INPUT", "not an XPath"),
        ("await page.getByRole('button', {name: /clo/i}).click()", "AMBIGUOUS", "3 elements match"),
        ("await page.waitForURL('**/gone', {timeout: 50})", "TIMEOUT", "waited 50 ms"),
        ("document.title", "SCRIPT_ERROR", "page.evaluate"),
        ("async function main() { await page.click('form button') }; let a;", "BAD_INPUT", "called none"),
        (
            "page.fill('#gone', 'a', {timeout: 1500}); await page.click('form button')",
            "NOT_FOUND",
            "page.fill",
        ),
    ] {
        failure(&agent, code, error_code, words);
    }
    let error = agent.fails("run_code", json!({"code": "async (page) => {\n  let a = ;\n}"}), Code::BadInput);
    assert!(error.to_string().contains("line 2"), "{error}");
    assert!(site.requests().iter().all(|request| request.method == "GET"));
}

#[test]
fn code_may_come_in_any_usual_shape() {
    let agent = Agent::start();
    for code in [
        "async (page) => 4; // done",
        "module.exports = async function (page) { return 4 }",
        "function twice(n) { return n * 2 }\nasync (page) => twice(2)",
        "const n = 4;\nasync function run(page, args) { return n }",
        "async function main() { await page.waitForTimeout(1); return 4 }\nmain().catch(console.error);\n",
        "(async () => { await page.waitForTimeout(1); return 4 })();",
    ] {
        assert_eq!(value(&agent, code), 4, "{code}");
    }
}
