//! The site that every language is tested against.

use parking_lot::Mutex;
use serde_json::json;
use wellworn_tests::{Response, Site};

const FORM: &str = "<title>部品店</title><h1>Запчасти قطع</h1>
    <form method=post action=/order><label>Product <input name=product></label><button>注文</button></form>";

const AWKWARD: &str = "<button>Twin</button><button>Twin</button><button disabled>Off</button>
    <p style=position:relative><button>Under</button><span style=position:absolute;inset:0>Over</span></p>
    <label>Stubborn <input oninput=\"value=''\"></label><button onclick=\"confirm('Sure?')\">Ask</button>";

const LOGIN: &str = "<form method=post action=/login>
    <label>Password <input type=password name=password></label><button>Log in</button></form>";

/// `/orders` lists what was ordered, and `/passwords` what was sent to `/login`, which lets nobody in.
pub fn open() -> Site {
    let (orders, passwords) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    Site::with(move |request| {
        Some(match request.path.as_str() {
            "/" => Response::html(FORM),
            "/order" => {
                let product = request.param("product")?;
                orders.lock().push(product.clone());
                Response::html(format!("<p role=status>Ordered {product}</p>"))
            }
            "/login" => {
                passwords.lock().extend(request.param("password"));
                Response::html(LOGIN)
            }
            "/orders" => Response::json(json!(*orders.lock())),
            "/passwords" => Response::json(json!(*passwords.lock())),
            "/awkward" => Response::html(AWKWARD),
            "/loop" => Response::redirect("/loop"),
            _ => return None,
        })
    })
}

pub fn orders(site: &Site) -> Vec<String> {
    site.requests().iter().filter(|it| it.path == "/order").filter_map(|it| it.param("product")).collect()
}
