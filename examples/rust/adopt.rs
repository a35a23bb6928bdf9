//! Works in a browser that `headless_chrome` started. Give it the address of examples/shop.py.

use headless_chrome::{Browser, LaunchOptions};
use wellworn::api::{NavigateParams, RunJsParams};
use wellworn::{Config, Session};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shop = std::env::args().nth(1).ok_or("give the shop's address")?;
    // Chrome's sandbox does not start as root.
    #[cfg(unix)]
    let sandbox = !rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    let sandbox = true;
    let path = std::env::var_os("WELLWORN_BROWSER").map(Into::into);
    let args = vec!["--disable-component-update".as_ref()];
    let browser = Browser::new(LaunchOptions { sandbox, path, args, ..LaunchOptions::default() })?;
    let tab = browser.new_tab()?;
    tab.navigate_to(&shop)?.wait_until_navigated()?.evaluate("document.cookie = 'customer=42'", false)?;

    let mut config = Config::default();
    config.browser = (&browser).into();
    let session = Session::new(config)?;
    session.navigate(NavigateParams::new(shop))?;
    println!("Wellworn's tab has the cookie {}", session.run_js(RunJsParams::new("document.cookie"))?.value);
    drop(session);

    println!("The first tab still shows {}", tab.get_title()?);
    Ok(())
}
